"""An outlet answers the XPath queries that a pylsl outlet with the same header answers."""

import socket

import pylsl
from harness import PATIENCE_S
from peers import open_inlet

MATCHING = """
type='Transforms' and (channel_count=30 or channel_count=1)
nominal_srate > 59.5 and nominal_srate * 2 = 120 and channel_count mod 4 = 2 and -channel_count div 2 = -15
starts-with(name, 'test-') and contains(source_id, 'id') and string-length(type) = 10
translate(type, 'TRANS', 'trans') = 'transforms'
substring-before(channel_format, '32') = 'float' and substring(type, 2, 3) = 'ran'
desc/object_count = '3'
desc/objects/object[id=2]/name = desc/channels/channel[last()]/object
desc/channels/channel[7]/type = 'RotW'
desc/channels/channel[type='PosX'][3]/unit = 'meters'
count(desc/channels/channel[unit='quaternion' and position() <= 10]) = 4
count(//channel[starts-with(type, 'Scale')]) = 9
count(name | type | name) = 2
(desc/absent | desc/quaternion_order) = 'xyzw'
(//channel | //objects/object)[4]/type = 'PosX'
(//id)[last()] = 2 and count(//id[1]) = 3
//id > 1 and //id != 0 and //id = 0 and sum(//id) = 3
//id[.=1]/../following-sibling::object/id = 2
//channel[2]/preceding-sibling::*[1]/type = 'PosX'
count(//id[.=0]/ancestor::*) = 4 and count(//id[.=2]/preceding::id) = 2
/info/type/text() = 'Transforms' and name(.) = 'info' and local-name(desc/*[last()]) = 'channels'
*/position_unit and contains(., 'xyzw') and not(@id)
self::node()[desc[objects[object[entity_type]]]]
round(2.5) = 3 and floor(-0.5) = -1 and concat(1 div 0, number('x')) = 'InfinityNaN'
"""
OTHERS = """
type='transforms'
desc/object_count = '4'
desc/channels/channel[31]
desc/channels/channel[type='PosX'][unit='ratio']
absent | desc/absent
//id > 2
absent != 'x'
info/name
name[
count(1)
unknown(name)
$variable
'a' | name
"""


def lines(text):
    return text.strip().splitlines()


def answers(info, query):
    """Asked at the data port, which closes when it has no answer, so that no timeout is waited for."""
    port = int(info.as_xml().split("<v4data_port>")[1].split("<")[0])
    with socket.create_connection(("127.0.0.1", port), PATIENCE_S) as outlet:
        outlet.sendall(f"LSL:shortinfo\r\n{query}\r\n".encode())
        return outlet.makefile("rb").read() != b""


def test_each_query_gets_the_answer_that_liblsl_gives(posetape, name):
    posetape.start("emit", 3, "--name", name, "--source-id", f"{name}-id")
    ours = open_inlet(name).info()
    same = pylsl.StreamInfo(f"{name}-liblsl", ours.type(), 30, 60, "float32", f"{name}-other-id")
    child = ours.desc().first_child()
    while not child.empty():
        same.desc().append_copy(child)
        child = child.next_sibling()
    outlet = pylsl.StreamOutlet(same)
    queries = lines(MATCHING) + lines(OTHERS)
    for info in (outlet.get_info(), ours):
        assert [query for query in queries if answers(info, query)] == lines(MATCHING), info.name()


def test_a_query_past_the_limit_is_not_answered_and_the_next_one_is(posetape, name):
    posetape.start("emit", 300, "--name", name)
    assert not answers(open_inlet(name).info(), "not(//*[//*[//*[//absent]]])")
    assert pylsl.resolve_bypred(f"name='{name}' and (//object[id=299] | absent)", timeout=30)
