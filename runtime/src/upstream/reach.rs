//! Which hosts are this machine or in a private network, where no public API may redirect to.

use std::net::IpAddr;

use url::{Host, Url};

/// In a response's extensions: it came straight from a public address.
#[derive(Clone, Copy)]
pub(super) struct FromPublicAddress;

/// In a request's extensions: where it may connect, and as whom.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "network"), allow(dead_code))]
pub(super) enum Route {
    /// To the API, with the client certificate. This is the default.
    Api,
    /// To another origin, with no certificate.
    Elsewhere,
    /// Likewise, and only to a public address, whatever the host's name resolves to.
    PublicOnly,
}

pub(super) fn is_private(address: IpAddr) -> bool {
    let address = address.to_canonical();
    address.is_loopback()
        || address.is_unspecified()
        || match address {
            // 100.64.0.0/10 is for carriers, and some clouds and VPNs use it.
            IpAddr::V4(v4) if matches!(v4.octets(), [100, 64..128, ..]) => true,
            IpAddr::V4(v4) => v4.is_private() || v4.is_link_local(),
            IpAddr::V6(v6) => v6.is_unique_local() || v6.is_unicast_link_local(),
        }
}

/// Returns whether the URL itself shows that it is private.
pub(super) fn looks_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_private(address.into()),
        Some(Host::Ipv6(address)) => is_private(address.into()),
        _ => url.host_str().is_some_and(is_loopback),
    }
}

/// Returns whether a host, as a URL writes it, is this machine.
pub(crate) fn is_loopback(host: &str) -> bool {
    match Host::parse(host) {
        Ok(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        Ok(Host::Ipv4(address)) => address.is_loopback(),
        Ok(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        Err(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_are_told_from_public_ones() {
        let private =
            "10.1.2.3 172.31.0.1 169.254.0.9 100.127.0.1 0.0.0.0 ::1 fd00::1 ::ffff:10.0.0.1";
        let public = "192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1";
        assert!(private.split(' ').all(|address| is_private(address.parse().unwrap())));
        assert!(!public.split(' ').any(|address| is_private(address.parse().unwrap())));
    }
}
