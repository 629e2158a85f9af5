//! Which redirects are followed, and with what.

use bytes::Bytes;
use http::header::{ACCEPT, ACCEPT_ENCODING, LOCATION, RANGE, USER_AGENT};
use http::{Method, Request, Response, Uri};
use url::Url;

use super::reach::{FromPublicAddress, Route, looks_private};
use super::{Error, RedirectRefusal, Scrubber};

const MAX_REDIRECTS: u32 = 5;

/// The redirects of one attempt at a call.
pub(super) struct Redirects {
    followed: u32,
    may_leave_origin: bool,
    /// Once a request has left the API's origin it carries no credential, even if it comes back.
    pub(super) has_left_origin: bool,
}

impl Redirects {
    pub(super) fn new(may_leave_origin: bool) -> Self {
        Self { followed: 0, may_leave_origin, has_left_origin: false }
    }

    /// Returns the request to send next, or `None` if `reply` is no redirect.
    pub(super) fn follow<B>(
        &mut self,
        request: &Request<Bytes>,
        reply: &Response<B>,
        secrets: &Scrubber,
    ) -> Result<Option<Request<Bytes>>, Error> {
        let status = reply.status();
        let (301 | 302 | 303 | 307 | 308, Some(location)) =
            (status.as_u16(), reply.headers().get(LOCATION))
        else {
            return Ok(None);
        };
        let location = String::from_utf8_lossy(location.as_bytes()).into_owned();
        match self.next_request(request, reply, &location, secrets) {
            Ok(next) => Ok(Some(next)),
            Err(reason) => Err(Error::Redirect { status, location, reason }),
        }
    }

    fn next_request<B>(
        &mut self,
        request: &Request<Bytes>,
        reply: &Response<B>,
        location: &str,
        secrets: &Scrubber,
    ) -> Result<Request<Bytes>, RedirectRefusal> {
        let from = Url::parse(&request.uri().to_string()).or(Err(RedirectRefusal::NotHttp))?;
        let mut to = from.join(location).or(Err(RedirectRefusal::NotHttp))?;
        if !matches!(to.scheme(), "http" | "https") {
            return Err(RedirectRefusal::NotHttp);
        }
        let is_get = matches!(*request.method(), Method::GET | Method::HEAD);
        if !is_get && !matches!(reply.status().as_u16(), 307 | 308) {
            return Err(RedirectRefusal::ChangesMethod);
        }
        if self.followed == MAX_REDIRECTS {
            return Err(RedirectRefusal::TooMany);
        }
        let mut next = request.clone();
        if to.origin() != from.origin() {
            if !is_get || !self.may_leave_origin {
                return Err(RedirectRefusal::OtherOrigin);
            }
            if looks_private(&to) && !looks_private(&from) {
                return Err(RedirectRefusal::PrivateNetwork);
            }
            next = anonymous(request);
            let stays_public = reply.extensions().get::<FromPublicAddress>().is_some()
                || request.extensions().get() == Some(&Route::PublicOnly);
            let route = if stays_public { Route::PublicOnly } else { Route::Elsewhere };
            next.extensions_mut().insert(route);
            self.has_left_origin = true;
        }
        if self.has_left_origin {
            remove_secret_query_pairs(&mut to, secrets);
            if secrets.finds(to.as_str()) {
                return Err(RedirectRefusal::LeaksCredential);
            }
        }
        to.set_fragment(None);
        *next.uri_mut() = Uri::try_from(to.as_str()).or(Err(RedirectRefusal::NotHttp))?;
        self.followed += 1;
        Ok(next)
    }
}

/// Returns the request with only the headers that say nothing about who sends it.
fn anonymous(request: &Request<Bytes>) -> Request<Bytes> {
    let mut anonymous = Request::default();
    *anonymous.method_mut() = request.method().clone();
    for name in [ACCEPT, ACCEPT_ENCODING, RANGE, USER_AGENT] {
        if let Some(value) = request.headers().get(&name) {
            anonymous.headers_mut().insert(name, value.clone());
        }
    }
    anonymous
}

fn remove_secret_query_pairs(url: &mut Url, secrets: &Scrubber) {
    if let Some(query) = url.query().filter(|query| secrets.finds(query)) {
        let kept = query.split('&').filter(|pair| !secrets.finds(pair)).collect::<Vec<_>>();
        url.set_query(Some(kept.join("&")).filter(|query| !query.is_empty()).as_deref());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_from_a_public_address_stays_among_such() {
        let mut redirects = Redirects::new(true);
        let mut request = Request::get("https://a.invalid").body(Bytes::new()).unwrap();
        let mut follow = |to: &str, is_public: bool| {
            let reply = Response::builder().status(302).header(LOCATION, to);
            let reply = if is_public { reply.extension(FromPublicAddress) } else { reply };
            let next = redirects.follow(&request, &reply.body(()).unwrap(), &Scrubber::default());
            request = next.unwrap().unwrap();
            request.extensions().get() == Some(&Route::PublicOnly)
        };
        assert!(!follow("https://b.invalid", false));
        assert!(follow("https://c.invalid", true));
        assert!(follow("https://d.invalid", false));
    }
}
