//! Keeps other web sites out: the browser of someone who is viewing also runs their scripts.

use std::net::{Ipv4Addr, Ipv6Addr};

/// Why a request is refused, if it is. `own_name` is the host that we were told to listen on.
pub fn refusal(host: Option<&str>, origin: Option<&str>, own_name: &str) -> Option<&'static str> {
    let Some(host) = host.filter(|host| is_ours(host, own_name)) else {
        return Some("This Host is not the viewer's. Use the address that posetape printed.");
    };
    let is_foreign = origin.is_some_and(|origin| !origin.eq_ignore_ascii_case(&format!("http://{host}")));
    is_foreign.then_some("A page from another Origin may not use the viewer.")
}

/// A site can point its own name at us, but it cannot own an address or `localhost`. Any port will
/// do, since a tunnel or a container changes it.
fn is_ours(host: &str, own_name: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let bracketed = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    name.parse::<Ipv4Addr>().is_ok()
        || bracketed.is_some_and(|address| address.parse::<Ipv6Addr>().is_ok())
        || ["localhost", own_name].iter().any(|own| own.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_or_our_own_name_is_a_host() {
        for host in ["127.0.0.1:80", "LocalHost:9000", "localhost", "[::1]:80", "[::1]", "lab-pc:1"] {
            assert_eq!(refusal(Some(host), None, "lab-pc"), None, "{host}");
        }
        for host in ["other.test", "localhost.other.test:80", "127.0.0.1.other.test", "localhost:80@other.test", ""] {
            assert!(refusal(Some(host), None, "lab-pc").is_some(), "{host}");
        }
        assert!(refusal(None, None, "lab-pc").is_some());
    }

    #[test]
    fn the_origin_must_be_the_page_itself() {
        let refuses = |origin| refusal(Some("localhost:80"), Some(origin), "localhost").is_some();
        assert!(!refuses("http://localhost:80"));
        assert!(["http://localhost:81", "http://other.test", "null", ""].into_iter().all(refuses));
    }
}
