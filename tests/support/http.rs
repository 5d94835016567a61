//! The least of an HTTP server, on a free loopback port.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

pub struct Request {
    pub method: String,
    /// With its query.
    pub path: String,
    pub authorization: Option<String>,
    pub body: String,
}

/// Answers with a status and a body until it is dropped.
pub struct Server {
    pub address: SocketAddr,
    stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(answer: impl Fn(Request) -> (u16, String) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: listener.local_addr().unwrap(),
            stopped: Arc::default(),
        };
        let (stopped, answer) = (server.stopped.clone(), Arc::new(answer));
        thread::spawn(move || {
            let running = |_: &TcpStream| !stopped.load(Ordering::Relaxed);
            for stream in listener.incoming().flatten().take_while(running) {
                // A thread each, as browsers open connections that they never use.
                let answer = answer.clone();
                thread::spawn(move || serve(stream, &*answer));
            }
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: TcpStream, answer: &dyn Fn(Request) -> (u16, String)) -> io::Result<()> {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> = (reader.by_ref().lines().map_while(Result::ok))
        .take_while(|line| !line.is_empty())
        .collect();
    let Some([method, path, _]) = head
        .first()
        .and_then(|line| <[&str; 3]>::try_from(line.split(' ').collect::<Vec<_>>()).ok())
    else {
        return Ok(());
    };
    let header = |wanted: &str| {
        let mut fields = head.iter().filter_map(|line| line.split_once(": "));
        fields
            .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
            .map(|(_, value)| value.to_owned())
    };
    let mut body = String::new();
    let length = header("content-length").map_or(0, |length| length.parse().unwrap());
    reader.take(length).read_to_string(&mut body)?;
    let (status, body) = answer(Request {
        method: method.to_owned(),
        path: path.to_owned(),
        authorization: header("authorization"),
        body,
    });
    let head = format!(
        "HTTP/1.1 {status} -\r\nContent-Type: text/html; charset=utf-8\r\n\
         Content-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    stream.write_all((head + &body).as_bytes())
}
