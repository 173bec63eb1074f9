//! How much of a header a query may walk through.

use xpath_eval::{Expr, FilterExpr, LocationPath, PathExpr, PrimaryExpr};

use crate::model::limits::{QUERY_BYTES, QUERY_OPERATORS, QUERY_QUADRATIC_STEPS, QUERY_STEPS};

/// A longer query can do more at each step, so it is allowed fewer.
const PLAIN_BYTES: usize = 128;

/// Whether it can be parsed and evaluated, both by recursion, within the stack.
pub fn is_small(query: &str) -> bool {
    query.len() <= QUERY_BYTES
        && query.matches(['(', '[', '|', '-', '+', '*', '<', '>', '=']).count() <= QUERY_OPERATORS
}

pub fn allowed_steps(query: &str, expression: &Expr) -> usize {
    let steps = if is_quadratic(expression) { QUERY_QUADRATIC_STEPS } else { QUERY_STEPS };
    steps * PLAIN_BYTES / query.len().max(PLAIN_BYTES)
}

/// Comparing two sets of nodes, and `translate`, pair everything on one side with everything on the other.
fn is_quadratic(expression: &Expr) -> bool {
    match expression {
        Expr::Equality(left, _, right) | Expr::Relational(left, _, right) if is_set(left) && is_set(right) => true,
        Expr::Or(left, right)
        | Expr::And(left, right)
        | Expr::Union(left, right)
        | Expr::Equality(left, _, right)
        | Expr::Relational(left, _, right)
        | Expr::Additive(left, _, right)
        | Expr::Multiplicative(left, _, right) => is_quadratic(left) || is_quadratic(right),
        Expr::Negate(inner) => is_quadratic(inner),
        Expr::Path(PathExpr::Location(path)) => is_quadratic_path(path),
        Expr::Path(PathExpr::Filter(filter)) => is_quadratic_filter(filter),
        Expr::Path(PathExpr::FilterLocation(filter, path)) => is_quadratic_filter(filter) || is_quadratic_path(path),
    }
}

fn is_quadratic_path(path: &LocationPath) -> bool {
    path.steps.iter().flat_map(|step| &step.predicates).any(is_quadratic)
}

fn is_quadratic_filter(filter: &FilterExpr) -> bool {
    let in_primary = match &filter.primary {
        PrimaryExpr::Parenthesized(inner) => is_quadratic(inner),
        PrimaryExpr::Function(call) => call.name.local == "translate" || call.args.iter().any(is_quadratic),
        _ => false,
    };
    in_primary || filter.predicates.iter().any(is_quadratic)
}

/// Whether it may give several nodes. Only `id` among the functions could, and a header has no ids.
fn is_set(expression: &Expr) -> bool {
    match expression {
        Expr::Path(PathExpr::Filter(filter)) => {
            matches!(&filter.primary, PrimaryExpr::Parenthesized(inner) if is_set(inner))
        }
        _ => matches!(expression, Expr::Path(_) | Expr::Union(..)),
    }
}
