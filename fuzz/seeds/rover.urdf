<?xml version="1.0"?>
<robot name="rover">
  <link name="footprint"/>
  <link name="base">
    <inertial><origin xyz="0.02 0 0"/><mass value="4"/><inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="0.3 0.2 0.08"/></geometry></collision>
  </link>
  <joint name="lift" type="fixed">
    <parent link="footprint"/><child link="base"/><origin xyz="0 0 0.06"/>
  </joint>
  <link name="left">
    <inertial><origin xyz="0 0 0"/><mass value="0.25"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.05" length="0.02"/></geometry></collision>
  </link>
  <joint name="left_wheel" type="fixed">
    <parent link="base"/><child link="left"/><origin xyz="0 0.12 -0.01" rpy="-1.5707963 0 0"/>
    <axis xyz="0 0 1"/>
  </joint>
  <link name="right">
    <inertial><origin xyz="0 0 0"/><mass value="0.25"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><cylinder radius="0.05" length="0.02"/></geometry></collision>
  </link>
  <joint name="right_wheel" type="fixed">
    <parent link="base"/><child link="right"/><origin xyz="0 -0.12 -0.01" rpy="-1.5707963 0 0"/>
    <axis xyz="0 0 1"/>
  </joint>
  <link name="laser">
    <inertial><origin xyz="0 0 0"/><mass value="0.5"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="mast" type="fixed">
    <parent link="base"/><child link="laser"/><origin xyz="-0.1 0 0.2" rpy="0 0 1.5707963"/>
  </joint>
  <link name="boom">
    <inertial><origin xyz="0.1 0 0"/><mass value="0.2"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.1 0 0"/><geometry><box size="0.2 0.02 0.02"/></geometry></collision>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="boom"/><origin xyz="0.1 0 0.1"/>
    <axis xyz="0 -1 0"/><limit lower="-0.2" upper="1.6" effort="20" velocity="2"/>
  </joint>
  <link name="tip">
    <inertial><origin xyz="0 0 0"/><mass value="0.1"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <joint name="reach" type="prismatic">
    <parent link="boom"/><child link="tip"/><origin xyz="0.2 0 0"/>
    <axis xyz="1 0 0"/><limit lower="0.02" upper="0.1" effort="50" velocity="0.5"/>
  </joint>
</robot>
