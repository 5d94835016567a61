//! A crash, and what tells it from another.

/// The innermost calls that tell one crash from another. More splits one bug by its callers.
const TELLING_CALLS: usize = 3;

const PLATFORM: [&str; 7] = [
    "java.",
    "android.",
    "androidx.",
    "com.android.",
    "kotlin.",
    "kotlinx.",
    "dalvik.",
];

/// A crash, a freeze or the death of an app's process.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Crash {
    /// What happened, in one line.
    pub summary: String,
    /// The stack trace, or what else the target logged about it. May be empty.
    pub trace: String,
}

impl Crash {
    /// The root cause's type and its innermost calls outside the platform, without what differs
    /// between builds and runs: messages, lines and addresses. `None` when the trace has no such call.
    pub fn origin(&self) -> Option<String> {
        let lines = Vec::from_iter(
            self.trace
                .rsplit("Caused by: ")
                .next()?
                .lines()
                .map(str::trim),
        );
        let first_call = lines.iter().position(|line| line.starts_with("at "))?;
        let kind = lines[..first_call]
            .iter()
            .filter_map(|it| it.split(':').next());
        let kind = kind
            .rev()
            .find(|it| it.ends_with("Exception") || it.ends_with("Error"));
        let calls = lines.iter().filter_map(|line| line.strip_prefix("at "));
        let calls = calls.filter_map(|call| call.split('(').next().map(str::trim));
        let own =
            calls.filter(|it| !it.contains('/') && !PLATFORM.iter().any(|p| it.starts_with(p)));
        let own = Vec::from_iter(own.take(TELLING_CALLS)).join(" ");
        (!own.is_empty()).then(|| format!("{} {own}", kind.unwrap_or_default()))
    }

    /// What two occurrences of one crash share: its origin, or else the words of its summary that
    /// hold no number.
    pub fn signature(&self) -> String {
        self.origin().unwrap_or_else(|| {
            let words = self.summary.split_whitespace();
            Vec::from_iter(words.filter(|word| !word.contains(|it: char| it.is_ascii_digit())))
                .join(" ")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Crash;

    fn signature(summary: &str, trace: &str) -> String {
        Crash {
            summary: summary.into(),
            trace: trace.into(),
        }
        .signature()
    }

    #[test]
    fn a_signature_names_the_cause_and_the_apps_calls() {
        let trace = |message: &str, call: &str| {
            signature(
                message,
                &format!(
                    "java.lang.RuntimeException: wrapper\n\tat android.os.Looper.loop(Looper.java:1)\n\
                 Caused by: java.lang.IndexOutOfBoundsException: {message}\n\
                 \tat java.util.ArrayList.get(ArrayList.java:437)\n\tat com.example.{call}"
                ),
            )
        };
        let first = trace("Index: 3", "Cart.total(Cart.kt:10)");
        assert_eq!(
            first,
            "java.lang.IndexOutOfBoundsException com.example.Cart.total"
        );
        assert_eq!(first, trace("Index: 7", "Cart.total(Cart.kt:12)"));
        assert_ne!(first, trace("Index: 3", "Cart.remove(Cart.kt:10)"));
        assert_eq!(
            signature(
                "signal 11 (SIGSEGV), fault addr 0x7f30",
                " at android.os.Looper.loop(L.java:1)"
            ),
            "signal (SIGSEGV), fault addr"
        );
    }
}
