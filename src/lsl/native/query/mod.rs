//! Whether a stream matches a query: XPath 1.0 from its `<info>`, as liblsl evaluates it.
//! Anyone in reach can send one, so the work that it may cause is bounded.

mod cost;
mod tree;

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};
use std::thread;

use tree::{Tree, Walk};
use xpath_eval::{EvaluationContext, Expr};

use crate::model::lock;

/// A receiver repeats its query until it has an answer.
const REMEMBERED: usize = 100;
/// Unoptimised, the deepest query overflows a thread's usual 2 MiB.
const STACK_BYTES: usize = 32 << 20;

pub struct Matcher {
    /// With an empty desc, which is enough for most queries.
    short: Option<Tree>,
    /// Built only for a query that looks into the desc.
    whole: OnceLock<Option<Tree>>,
    verdicts: Mutex<BTreeMap<String, bool>>,
}

impl Matcher {
    pub fn new(short_xml: &str) -> Self {
        Self { short: Tree::parse(short_xml), whole: OnceLock::new(), verdicts: Mutex::default() }
    }

    /// A query that is wrong, or past a limit, matches nothing: the protocol has no way to say more.
    pub fn matches(&self, query: &str, full_xml: &[u8]) -> bool {
        if !cost::is_small(query) {
            return false;
        }
        if let Some(&verdict) = lock(&self.verdicts).get(query) {
            return verdict;
        }
        let verdict = query.is_empty() || on_large_stack(|| self.evaluate(query, full_xml)).unwrap_or(false);
        let mut verdicts = lock(&self.verdicts);
        if verdicts.len() >= REMEMBERED {
            verdicts.clear();
        }
        verdicts.insert(query.into(), verdict);
        verdict
    }

    fn evaluate(&self, query: &str, full_xml: &[u8]) -> Option<bool> {
        let expression = xpath_eval::parse(query).ok()?;
        let steps = cost::allowed_steps(query, &expression);
        let short = Walk::new(self.short.as_ref()?, steps);
        let without_desc = verdict(&expression, &short);
        if !short.has_reached_end() {
            return without_desc;
        }
        match self.whole.get_or_init(|| Tree::parse(&String::from_utf8_lossy(full_xml))) {
            Some(whole) => verdict(&expression, &Walk::new(whole, steps)),
            None => without_desc,
        }
    }
}

fn on_large_stack(evaluate: impl FnOnce() -> Option<bool> + Send) -> Option<bool> {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, evaluate).ok()?.join().ok()?
    })
}

fn verdict(expression: &Expr, walk: &Walk<'_>) -> Option<bool> {
    let verdict = xpath_eval::evaluate_boolean(expression, &EvaluationContext::new(walk.top()));
    if walk.is_spent() { None } else { verdict.ok() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::limits::{QUERY_BYTES, QUERY_OPERATORS};

    const SHORT: &str = "<info><name>S</name><desc/></info>";

    fn with_items(count: usize) -> impl Fn(&str) -> bool {
        let items: String = (0..count).map(|index| format!("<item><id>{index}</id></item>")).collect();
        let full = SHORT.replace("<desc/>", &format!("<desc>{items}</desc>"));
        move |query| Matcher::new(SHORT).matches(query, full.as_bytes())
    }

    #[test]
    fn the_desc_is_parsed_only_for_a_query_that_reaches_it() {
        let full = b"<info><name>S</name><desc><a>x</a></desc></info>";
        for (query, reaches) in
            [("name='S' and 'desc//'", false), ("count(*)=2", false), ("*/a", true), (".='Sx'", true)]
        {
            let matcher = Matcher::new(SHORT);
            assert_eq!((matcher.matches(query, full), matcher.whole.get().is_some()), (true, reaches), "{query}");
        }
    }

    #[test]
    fn the_deepest_queries_fit_on_the_stack_and_deeper_ones_match_nothing() {
        let matches = with_items(1);
        for (open, close) in
            [("(", ")"), ("boolean(", ")"), ("self::node()[", "]"), ("/info[", "]"), ("-", ""), ("name|", "")]
        {
            let nested = |depth: usize| format!("{}desc{}", open.repeat(depth), close.repeat(depth));
            let deepest = QUERY_OPERATORS / open.matches(['(', '[', '-', '|']).count();
            assert_eq!((matches(&nested(deepest)), matches(&nested(deepest + 1))), (open != "-", false), "{open}");
        }
        assert!(matches(&("0or ".repeat(QUERY_BYTES / 4 - 1) + "1")));
        assert!(!matches(&("0or ".repeat(QUERY_BYTES / 4) + "1")));
    }

    #[test]
    fn a_query_that_takes_too_many_steps_matches_nothing() {
        let few = with_items(5);
        let many = with_items(3000);
        assert!(many("//item[id=2999] and count(//id | //item)=6000 and not(//id=3000)"));
        for query in [
            "not(//*[//*[//*[//absent]]])",
            "count(//*/following::*/preceding::*) > 0",
            "not(//id < //item/absent | //name)",
            "not(//item[(//id) = (//name)])",
            "translate(concat(., ., ., ., ., ., ., .), ., '') = ''",
        ] {
            assert!(few(query) && !many(query), "{query}");
        }
    }
}
