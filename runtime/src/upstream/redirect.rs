//! Which redirects are followed, and with what.

use bytes::Bytes;
use http::header::{ACCEPT, ACCEPT_ENCODING, LOCATION, RANGE, USER_AGENT};
use http::{Method, Request, Response, Uri};
use url::Url;

use super::Error;
use super::reach::{Public, looks_private};
use super::secret::Scrubber;

const MOST_REDIRECTS: u32 = 5;

/// The redirects of one attempt at a call.
#[derive(Default)]
pub(super) struct Trail {
    followed: u32,
    /// Once a request has left the API's origin it carries no credential, even if it comes back.
    pub(super) has_left: bool,
}

impl Trail {
    /// Points `request` at where `reply` redirects it, and says whether it did.
    pub(super) fn follow(
        &mut self,
        request: &mut Request<Bytes>,
        reply: &Response<Bytes>,
        may_leave: bool,
        secrets: &Scrubber,
    ) -> Result<bool, Error> {
        let status = reply.status();
        let (301 | 302 | 303 | 307 | 308, Some(location)) =
            (status.as_u16(), reply.headers().get(LOCATION))
        else {
            return Ok(false);
        };
        let location = String::from_utf8_lossy(location.as_bytes());
        let refuse = |reason| Error::Redirect { status, location: location.to_string(), reason };
        let from = Url::parse(&request.uri().to_string()).map_err(|_| refuse(NO_URL))?;
        let mut to = from.join(&location).map_err(|_| refuse(NO_URL))?;
        let is_get = matches!(*request.method(), Method::GET | Method::HEAD);
        if !is_get && !matches!(status.as_u16(), 307 | 308) {
            return Err(refuse("that would turn the request into a GET"));
        }
        if self.followed == MOST_REDIRECTS {
            return Err(refuse("there were too many redirects in a row"));
        }
        if to.origin() != from.origin() {
            if !is_get || !may_leave {
                return Err(refuse("it is on another origin"));
            }
            if looks_private(&to) && !looks_private(&from) {
                return Err(refuse("it leads from a public host into a private network"));
            }
            let marks = reply.extensions().get::<Public>().or(request.extensions().get());
            let stays_public = marks.is_some();
            *request = stripped(request);
            if stays_public {
                request.extensions_mut().insert(Public);
            }
            self.has_left = true;
        }
        if self.has_left && !forget(secrets, &mut to) {
            return Err(refuse("it would take a credential to another origin"));
        }
        to.set_fragment(None);
        let uri =
            Uri::try_from(to.as_str()).ok().filter(|_| matches!(to.scheme(), "http" | "https"));
        *request.uri_mut() = uri.ok_or_else(|| refuse(NO_URL))?;
        self.followed += 1;
        Ok(true)
    }

    pub(super) fn was_redirected(&self) -> bool {
        self.followed > 0
    }
}

const NO_URL: &str = "it is no HTTP URL";

/// The request with only the headers that say nothing about who sends it.
fn stripped(request: &Request<Bytes>) -> Request<Bytes> {
    let mut stripped = Request::default();
    *stripped.method_mut() = request.method().clone();
    for name in [ACCEPT, ACCEPT_ENCODING, RANGE, USER_AGENT] {
        stripped.headers_mut().extend(request.headers().get(&name).map(|it| (name, it.clone())));
    }
    stripped
}

/// Drops the query pairs that echo a secret, and says whether that was all of them.
fn forget(secrets: &Scrubber, url: &mut Url) -> bool {
    if let Some(query) = url.query().filter(|query| secrets.finds(query)) {
        let kept = query.split('&').filter(|pair| !secrets.finds(pair)).collect::<Vec<_>>();
        url.set_query(Some(kept.join("&")).filter(|it| !it.is_empty()).as_deref());
    }
    !secrets.finds(url.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_from_a_public_address_stays_among_such() {
        let (mut trail, secrets) = (Trail::default(), Scrubber::default());
        let mut request = Request::get("https://a.invalid").body(Bytes::new()).unwrap();
        let mut follow = |to: &str, is_public: bool| {
            let reply = Response::builder().status(302).header(LOCATION, to);
            let reply = if is_public { reply.extension(Public) } else { reply };
            trail.follow(&mut request, &reply.body(Bytes::new()).unwrap(), true, &secrets).unwrap();
            request.extensions().get::<Public>().is_some()
        };
        assert!(!follow("https://b.invalid", false));
        assert!(follow("https://c.invalid", true));
        assert!(follow("https://d.invalid", false));
    }
}
