//! Puts a simulation together from a scenario and whatever a program adds to it.

use super::run::Run;
use super::{ENGINE_VERSION, Past, Simulation};
use crate::devices::{Device, Rig, Scripted, Supplied};
use crate::link::{Controller, RobotInfo, Seats};
use crate::model::text::nearest;
use crate::model::{Digester, ENTITY_TYPES, Error, Header, Object, Provenance, Result, Scene};
use crate::scenario::{File, ObjectSpec, Scenario, within};
use crate::sim::math::Space;
use crate::sim::{Behaviour, Behaviours, Events, Scoring, World, populate};
use crate::spec::DEFAULT_NAME;

/// What a program adds to a scenario. Names are looked up by [`build`](Self::build).
#[must_use]
pub struct Builder<'a> {
    scenario: &'a Scenario,
    name: String,
    is_endless: bool,
    controllers: Vec<(String, Box<dyn Controller>)>,
    behaviours: Vec<(String, Box<dyn Behaviour>)>,
    devices: Supplied,
    past: Option<Past>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(scenario: &'a Scenario) -> Self {
        let (controllers, behaviours, devices) = Default::default();
        Self { scenario, name: DEFAULT_NAME.into(), is_endless: false, controllers, behaviours, devices, past: None }
    }

    /// Names the stream.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Runs for ever, whatever the scenario's duration.
    pub fn endless(self) -> Self {
        Self { is_endless: true, ..self }
    }

    /// Drives a robot in place of its script. Its commands are among the events, so a recording
    /// can be verified without it.
    pub fn controller(mut self, robot: &str, controller: Box<dyn Controller>) -> Self {
        self.controllers.push((robot.into(), controller));
        self
    }

    /// Gives an object one more behaviour, which runs after all of the scenario's.
    pub fn behaviour(mut self, object: &str, behaviour: impl Behaviour + 'static) -> Self {
        self.behaviours.push((object.into(), Box::new(behaviour)));
        self
    }

    /// Supplies a device that the scenario declares with the type `custom`.
    pub fn device(mut self, robot: &str, name: &str, device: impl Device + 'static) -> Self {
        self.devices.insert((robot.into(), name.into()), Box::new(device));
        self
    }

    /// Plays a recording's past again first, if there is one. The controllers are obeyed only after it.
    pub(crate) fn after(self, past: Option<Past>) -> Self {
        Self { past, ..self }
    }

    /// The scenario's robots, as their controllers will see them.
    pub(crate) fn robots(&self) -> Result<Vec<RobotInfo>> {
        let fitted = self.scenario.drawn().and_then(|drawn| fit(drawn.file(), &mut Supplied::new()));
        let fitted = fitted.map_err(|error| error.at(self.scenario.name()))?;
        Ok(fitted.2.into_iter().map(|rig| rig.info).collect())
    }

    /// The simulation, before its first tick.
    pub fn build(self) -> Result<Simulation> {
        let scenario = self.scenario;
        self.assemble().map_err(|error| error.at(scenario.name()))
    }

    fn assemble(mut self) -> Result<Simulation> {
        let drawn = self.scenario.drawn()?;
        let (file, mut warnings) = (drawn.file(), Vec::new());
        if let Some(past) = &self.past {
            warnings = past.warnings(&self.controllers);
            self.controllers = past.precede(std::mem::take(&mut self.controllers));
        }
        let frames = (!self.is_endless).then(|| frames_of(file)).transpose()?;
        let provenance = (!self.is_endless).then(|| self.provenance(&drawn));
        let (mut world, mut behaviours, rigs) = fit(file, &mut self.devices)?;
        if let Some((robot, name)) = self.devices.keys().next() {
            return Err(Error::new(format!("no robot {robot:?} declares a device {name:?} of the type \"custom\"")));
        }
        for (object, behaviour) in self.behaviours {
            behaviours.add(world.find(&object)?, behaviour);
        }
        let mut seats = Seats::new(rigs.iter().map(|rig| rig.info.clone()).collect());
        for (seat, ((path, spec), rig)) in robots_of(file).zip(&rigs).enumerate() {
            let script = Scripted::new(spec, rig, &world, space_of(file)).map_err(|error| within(&error, path))?;
            script.into_iter().for_each(|script| seats.assign(seat, Box::new(script)));
        }
        let has_outside_controllers = !self.controllers.is_empty();
        for (robot, controller) in self.controllers {
            seats.assign(seats.find(&robot)?, controller);
        }

        let mut header = Header::transforms(&self.name, file.rate_hz, world.objects())?;
        let mounts = rigs.iter().flat_map(|rig| rig.mounts.clone()).collect();
        header.scene =
            Some(Scene { bodies: world.bodies(), mounts, ground: file.ground.is_some(), meshes: world.meshes() });
        header.provenance = provenance;
        let last_tick = frames.map_or(u64::MAX, |_| world.ticks_in(file.duration_s).ceil() as u64);
        world.start()?;
        if self.past.as_ref().is_some_and(|past| past.tick() > last_tick) {
            return Err(Error::new(format!("it would end at {} s, before the branch", file.duration_s)));
        }
        let (scoring, events) = (Scoring::new(file, &world)?, Events::new(file, &world)?);
        let mut run = Run::start(world, behaviours, rigs, seats, scoring, events, last_tick);
        run.moves = self.past.as_ref().map(Past::moves).unwrap_or_default();
        run.warnings.extend(warnings);
        run.warnings.extend(header.objects.iter().find_map(misspelt_type));
        let (digester, (previous, values, message)) = (Digester::new(&header), Default::default());
        Ok(Simulation {
            header,
            run,
            frames,
            frame: 0,
            previous,
            values,
            message,
            digester,
            is_digesting: true,
            has_outside_controllers,
            is_over: false,
        })
    }

    fn provenance(&self, drawn: &Scenario) -> Provenance {
        let behaviours = self.behaviours.iter().map(|(object, _)| format!("a behaviour of {object}"));
        let devices = self.devices.keys().map(|(robot, name)| format!("the device {name} of {robot}"));
        let is_outside = |robot: &&str| self.controllers.iter().any(|(own, _)| own == robot);
        Provenance {
            engine_version: ENGINE_VERSION,
            seed: self.scenario.seed(),
            scenario: drawn.to_json(),
            outside_robots: self.scenario.robots().into_iter().filter(is_outside).map(String::from).collect(),
            custom: behaviours.chain(devices).collect(),
        }
    }
}

fn frames_of(File { duration_s, rate_hz, .. }: &File) -> Result<u64> {
    match (duration_s * rate_hz).round() as u64 {
        0 => Err(Error::new(format!("{duration_s} s at {rate_hz} Hz is not even one frame"))
            .with_help("raise the duration or the rate")),
        frames => Ok(frames),
    }
}

fn space_of(file: &File) -> Space {
    Space(file.frame.frame())
}

/// Each robot with its JSON path.
fn robots_of(file: &File) -> impl Iterator<Item = (String, &ObjectSpec)> {
    let robots = file.objects.iter().enumerate().filter(|(_, object)| object.is_robot());
    robots.map(|(index, robot)| (format!("objects[{index}]"), robot))
}

/// The world with every robot's devices fitted.
fn fit(file: &File, supplied: &mut Supplied) -> Result<(World, Behaviours, Vec<Rig>)> {
    populate(file, |world| {
        let rig = |(path, spec)| Rig::new(spec, world, space_of(file), supplied).map_err(|error| within(&error, path));
        robots_of(file).map(rig).collect()
    })
}

/// Any word is a valid entity type, so a likely slip can only be a warning.
fn misspelt_type(Object { name, entity_type }: &Object) -> Option<String> {
    let meant = (!ENTITY_TYPES.contains(&&**entity_type)).then(|| nearest(entity_type, ENTITY_TYPES))??;
    Some(format!("{name}: {entity_type:?} is not one of the usual entity types; did you mean {meant:?}?"))
}
