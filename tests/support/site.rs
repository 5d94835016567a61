//! Serves one page, and keeps the newest JSON that the page posts to `/state`.

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use serde_json::Value;

use super::http::Server;

/// How long a report may take to come. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Site {
    server: Server,
    state: Arc<(Mutex<Value>, Condvar)>,
}

impl Site {
    /// Serves `page` at every path.
    pub fn serve(page: &str) -> Self {
        let state = Arc::new((Mutex::new(Value::Null), Condvar::new()));
        let (page, shared) = (page.to_owned(), state.clone());
        let server = Server::start(move |request| {
            if request.method != "POST" {
                return (200, page.clone());
            }
            if let Ok(state) = serde_json::from_str(&request.body) {
                *shared.0.lock().unwrap() = state;
                shared.1.notify_all();
            }
            (200, String::new())
        });
        Self { server, state }
    }

    /// The page's URL, with a query such as `report&fixed`.
    pub fn url(&self, query: &str) -> String {
        format!("http://{}/?{query}", self.server.address)
    }

    /// The newest state, once `ready` holds for it. Panics with the state if it never does.
    #[track_caller]
    pub fn wait_for(&self, ready: impl Fn(&Value) -> bool) -> Value {
        let (state, changed) = &*self.state;
        let waiting = |state: &mut Value| state.is_null() || !ready(state);
        let (state, wait) = changed
            .wait_timeout_while(state.lock().unwrap(), PATIENCE, waiting)
            .unwrap();
        let state = state.clone();
        assert!(
            !wait.timed_out(),
            "the page never got there; it reported {state}"
        );
        state
    }
}
