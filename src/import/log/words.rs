//! The words around the numbers: which part of a pose they announce, and whose it is.

use super::tokens::is_word;

/// What a label says of the vector after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Position,
    Rotation,
    Scale,
    /// A velocity, a direction, a colour.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Label(Role),
    /// The next word is the name.
    Naming,
    Filler,
    Plain,
}

fn kind_of(word: &str) -> Kind {
    let mut buffer = [0; 12];
    let Some(lower) = buffer.get_mut(..word.len()) else { return Kind::Plain };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    match &*lower {
        b"position" | b"pos" | b"location" | b"loc" | b"translation" | b"coords" | b"coordinates" => {
            Kind::Label(Role::Position)
        }
        b"rotation" | b"rot" | b"rotator" | b"orientation" | b"euler" | b"angles" | b"eulerangles" | b"quat"
        | b"quaternion" => Kind::Label(Role::Rotation),
        b"scale" | b"scale3d" | b"lossyscale" => Kind::Label(Role::Scale),
        b"velocity" | b"vel" | b"speed" | b"acceleration" | b"accel" | b"acc" | b"force" | b"impulse" | b"torque"
        | b"forward" | b"facing" | b"direction" | b"dir" | b"normal" | b"extent" | b"bounds" | b"size" | b"gravity"
        | b"delta" | b"offset" | b"input" | b"color" | b"colour" | b"rgba" | b"rgb" | b"gyro" | b"extents"
        | b"twist" | b"wrench" => Kind::Label(Role::Other),
        b"name" | b"actor" | b"object" | b"entity" | b"pawn" => Kind::Naming,
        b"is" | b"at" | b"of" | b"for" | b"the" | b"to" | b"in" | b"on" | b"and" | b"with" | b"has" | b"now"
        | b"my" | b"new" | b"current" | b"world" | b"local" | b"relative" | b"get" | b"set" | b"moved" | b"moving"
        | b"located" | b"update" | b"updated" | b"tick" | b"frame" | b"time" | b"t" | b"debug" | b"log" | b"info"
        | b"warning" | b"server" | b"client" | b"transform" | b"pose" | b"vector" | b"vector3" | b"value" | b"id"
        | b"linear" | b"angular" | b"s" => Kind::Filler,
        // Android's log puts `I Unity :` before each message.
        b"i" | b"unity" => Kind::Filler,
        _ => Kind::Plain,
    }
}

/// A word's kind, and what is left of it: `PlayerLocation` is a label that leaves `Player`.
fn classify(word: &str) -> (Kind, &str) {
    let bytes = word.as_bytes();
    if bytes.last().is_some_and(u8::is_ascii_digit) && !word.starts_with("Vector") {
        return (Kind::Plain, word);
    }
    let kind = kind_of(word);
    if kind != Kind::Plain {
        return (kind, "");
    }
    let is_boundary =
        |&at: &usize| bytes[at - 1] == b'_' || (bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase());
    match (1..bytes.len()).rev().find(is_boundary).map(|at| (kind_of(&word[at..]), word[..at].trim_end_matches('_'))) {
        Some((label @ Kind::Label(_), rest)) => (label, if is_filler(rest) { "" } else { rest }),
        _ => (Kind::Plain, word),
    }
}

/// Whether every part of a word such as `GetActor` says nothing of its own.
fn is_filler(word: &str) -> bool {
    let mut start = 0;
    let ends = word.bytes().enumerate().skip(1).filter(|(_, byte)| byte.is_ascii_uppercase()).map(|(at, _)| at);
    ends.chain([word.len()]).all(|end| kind_of(&word[std::mem::replace(&mut start, end)..end]) != Kind::Plain)
}

/// Each word with where it starts. A word may hold `_` and `-`, as names do.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_letter = |byte: &u8| is_word(*byte);
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let mut start = end + bytes[end..].iter().position(is_letter)?;
        while let Some(after) = rich_text_tag(text, start) {
            start = after + bytes[after..].iter().position(is_letter)?;
        }
        end = start;
        while bytes.get(end).is_some_and(is_letter) || matches!(&bytes[end..], [b'-', next, ..] if is_letter(next)) {
            end += 1;
        }
        Some((start, &text[start..end]))
    })
}

/// The end of a tag such as Unity's `<color=red>` or `</b>`, if its name starts at `start`.
fn rich_text_tag(text: &str, start: usize) -> Option<usize> {
    let rest = (text[..start].ends_with('<') || text[..start].ends_with("</")).then_some(&text[start..])?;
    let length = rest.bytes().take(32).position(|byte| byte == b'>')?;
    let name = rest[..length].split('=').next()?;
    ["b", "i", "color", "size"].contains(&name).then_some(start + length + 1)
}

/// What the text before a vector says of it, and whether it has any word at all.
pub fn role_in(text: &str) -> (Option<Role>, bool) {
    words(text).fold((None, false), |(role, _), (_, word)| match classify(word).0 {
        Kind::Label(role) => (Some(role), true),
        _ if word == "at" => (Some(Role::Position), true),
        _ => (role, true),
    })
}

/// How sure a name is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    #[default]
    None,
    /// The first words that are not filler.
    Prose,
    /// The actor that Print String puts in brackets.
    Printer,
    /// A word such as `Enemy_1`, or one after `Name:`.
    Explicit,
}

/// Whose a pose is, by the words around it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Subject {
    pub naming: Naming,
    pub name: String,
    /// The words before the numbers that are neither the name nor known, such as `Destination`.
    pub label: String,
    /// `Server` or `Client_1`: in multiplayer, Print String says whose copy of the actor speaks.
    pub copy: Option<String>,
}

impl Subject {
    pub fn new(before: &str, after: &str, is_print_string: bool) -> Self {
        let mut subject = Self::default();
        subject.naming = name_in(before, is_print_string, &mut subject.name);
        if subject.naming == Naming::None && !after.is_empty() {
            subject.naming = name_in(after, is_print_string, &mut subject.name);
            if subject.naming < Naming::Explicit {
                subject = Self::default();
            }
        }
        let is_bracketed = before.starts_with('[');
        let said = if is_bracketed && let Some((_, said)) = before.rsplit_once(']') { said } else { before };
        let is_in_code = |start: usize, word: &str| {
            said[..start].ends_with(['=', '.', '/'])
                || said[..start].ends_with("::")
                || said[start + word.len()..].starts_with("::")
        };
        let free = words(said).filter(|&(start, word)| !is_in_code(start, word)).map(|(_, word)| classify(word).1);
        let is_label = |word: &&str| word.starts_with(char::is_alphabetic) && !subject.name.contains(word);
        subject.label = free.filter(is_label).collect::<Vec<_>>().join(" ");
        let first = if is_bracketed && let Some((_, first)) = before.split_once("] ") { first } else { before };
        let is_copy = |who: &str| match who.strip_prefix("Client") {
            Some(number) => number.trim_start_matches([' ', '-']).bytes().all(|byte| byte.is_ascii_digit()),
            None => who == "Server",
        };
        if is_print_string
            && let Some((who, _)) = first.split_once(':')
            && is_copy(who)
        {
            subject.copy = Some(who.replace(' ', "_"));
        }
        subject
    }
}

/// Replaces `name` with the object's name in `text`, which holds no pose.
fn name_in(text: &str, is_print_string: bool, name: &mut String) -> Naming {
    name.clear();
    let (printer, text) = match text.trim_start().strip_prefix('[') {
        Some(rest) if is_print_string => rest.split_once(']').unwrap_or(("", text)),
        _ => ("", text),
    };
    // Only the end of an object's path names it.
    let text = text.split_once("PersistentLevel.").map_or(text, |(_, rest)| rest);
    let mut found = Naming::None;
    // Where the name's last word ended, while more words may join it.
    let mut open_at = None;
    let mut previous = Kind::Filler;
    let mut is_prose = false;
    for (start, word) in words(text) {
        let before = &text[..start];
        let after = &text[start + word.len()..];
        let (kind, rest) = classify(word);
        let between = open_at.take().map(|end| &text[end..start]);
        let is_named = previous == Kind::Naming && before.trim_end_matches([' ', '\'', '"']).ends_with([':', '=']);
        let is_value = before.ends_with('=') && !is_named;
        let is_key = after.strip_prefix('=').is_some_and(|value| value.starts_with(char::is_alphanumeric));
        let is_number = word.starts_with(|c: char| c.is_ascii_digit());
        let was_naming = std::mem::replace(&mut previous, kind) == Kind::Naming;
        if word.eq_ignore_ascii_case("id") && between.is_some() {
            open_at = Some(start + word.len());
        } else if is_number {
            // `Player 1`, `Cube (2)` and `Enemy id=3`, but not a time or a coordinate.
            let is_whole = !after.starts_with(['.', ',']) || !after[1..].starts_with(|c: char| c.is_ascii_digit());
            let is_beside = between.is_some_and(|between| between.len() <= 2 && !between.contains([',', '-', '.']));
            if is_whole && is_beside && !name.ends_with(|c: char| c.is_ascii_digit()) {
                name.extend(["_", word]);
            } else if is_whole && was_naming && found < Naming::Explicit && !before.ends_with('-') {
                *name = format!("object_{word}");
                found = Naming::Explicit;
            }
        } else if rest.is_empty() || is_value || is_key || before.ends_with("::") || after.starts_with("::") {
        } else if is_prose && !is_instance(word) && joins(name, between, word) {
            name.extend(["_", rest]);
            open_at = Some(start + word.len());
        } else {
            let sureness = if is_named || is_instance(rest) { Naming::Explicit } else { Naming::Prose };
            let is_better_prose = found == Naming::Prose && is_capital(rest) && !is_capital(name);
            if sureness > found || is_better_prose {
                rest.clone_into(name);
                found = sureness;
                open_at = Some(start + word.len());
                is_prose = !is_instance(rest);
            }
        }
    }
    if found < Naming::Printer && !printer.trim().is_empty() {
        printer.trim().clone_into(name);
        return Naming::Printer;
    }
    found
}

/// Whether `word` goes on with `name`. In `[Tracker] Head` and `[Head] Tracked`, either word may be
/// what tells objects apart.
fn joins(name: &str, between: Option<&str>, word: &str) -> bool {
    match between {
        Some(" ") => is_capital(word) == is_capital(name),
        Some("] ") => is_capital(word),
        _ => false,
    }
}

fn is_capital(word: &str) -> bool {
    word.starts_with(char::is_uppercase)
}

fn is_instance(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit()) || (word.contains('_') && word.len() > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_among_other_words() {
        for (text, expected) in [
            ("SM_Chair_2 is at ", "SM_Chair_2"),
            ("Location of the Player is ", "Player"),
            ("PlayerLocation: ", "Player"),
            ("GetActorLocation: ", ""),
            ("AMyPawn::Tick t=12.5 dt=0.016 state=Run_2 Left Hand position ", "Left_Hand"),
            ("tracking Parrot at ", "Parrot"),
            ("Frame 12 Player 2 pos=", "Player_2"),
            ("Cube (1): ", "Cube_1"),
            ("Enemy id=3 ", "Enemy_3"),
            ("Actor 7: ", "object_7"),
            ("Spawned Name='Bob' Loc=", "Bob"),
            ("/Game/UEDPIE_0_Map.Map:PersistentLevel.Door ", "Door"),
            ("Équipier: ", "Équipier"),
            ("[Tracker] Left Hand position: ", "Tracker_Left_Hand"),
            ("Left Index Tip at ", "Left_Index_Tip"),
            ("[Head] Position: ", "Head"),
            ("<color=#00ff00><b>Head</b></color> ", "Head"),
            ("03-14 09:26:53.017  4242  4263 I Unity   : Head ", "Head"),
        ] {
            let mut name = String::new();
            name_in(text, false, &mut name);
            assert_eq!(name, expected, "{text}");
        }
    }

    #[test]
    fn print_string_names_its_actor_unless_the_message_names_another() {
        let mut name = String::new();
        name_in("[BP_Guard_C_0] Client 1: Hello ", true, &mut name);
        assert_eq!(name, "BP_Guard_C_0");
        name_in("[BP_Logger_C_0] BP_Guard_C_1 ", true, &mut name);
        assert_eq!(name, "BP_Guard_C_1");
    }
}
