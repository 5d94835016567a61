//! The text of an `open` step → a URL that is safe to hand to the script's app.

use url::Url;

/// Schemes that read local data, run code, or choose for themselves which app receives them.
const REFUSED_SCHEMES: [&str; 15] = [
    "about",
    "android-app",
    "android.resource",
    "blob",
    "chrome",
    "content",
    "data",
    "devtools",
    "file",
    "filesystem",
    "intent",
    "jar",
    "javascript",
    "vbscript",
    "view-source",
];

/// Reads a web address or an app's deep link. The error never repeats `text`, which may hold a
/// variable's value.
pub fn parse_link(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|_| {
        "`open` needs a whole URL, such as https://example.com/cart or myapp://cart".to_owned()
    })?;
    if REFUSED_SCHEMES.contains(&url.scheme()) {
        return Err(format!(
            "a script may not open {}: URLs; use http, https or the app's own scheme",
            url.scheme()
        ));
    }
    Ok(url)
}
