//! A pack's URL, and those of its parts.

pub(crate) struct Address<'a> {
    /// Up to the query.
    place: String,
    query: &'a str,
    /// The root hash that the pack must have.
    pub pin: Option<&'a str>,
}

impl<'a> Address<'a> {
    pub fn new(url: &'a str) -> Self {
        let (url, pin) = url
            .split_once('#')
            .map_or((url, None), |it| (it.0, Some(it.1)));
        let (place, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        Self {
            place: place.replace(' ', "%20"),
            query,
            pin,
        }
    }

    pub fn url(&self) -> String {
        format!("{}{}", self.place, self.query)
    }

    /// For messages, and so without a password or the token that a query may hold.
    pub fn name(&self) -> String {
        let (scheme, rest) = self.place.split_once("://").unwrap_or(("", &self.place));
        let host = &rest[..rest.find('/').unwrap_or(rest.len())];
        format!(
            "{scheme}://{}",
            &rest[host.rfind('@').map_or(0, |at| at + 1)..]
        )
    }

    /// `game.NAME.rpak`, for `game.rpak`.
    pub fn of_part(&self, name: &str) -> Self {
        let split = self.place.rsplit_once('.').filter(|it| !it.1.contains('/'));
        Self {
            place: format!("{}.{name}.rpak", split.map_or(&*self.place, |it| it.0)),
            query: self.query,
            pin: None,
        }
    }
}
