//! The device's end of adb's transport: 24-byte headers, and streams multiplexed over one socket.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use super::{Handset, shell};

/// The protocol version that has no checksums.
const VERSION: u32 = 0x0100_0001;
const MAX_DATA: usize = 1 << 20;

#[derive(Clone)]
struct Wire(Arc<Mutex<TcpStream>>);

impl Wire {
    fn send(&self, command: &[u8; 4], first: u32, second: u32, parts: &[&[u8]]) {
        let command = u32::from_le_bytes(*command);
        let length = parts.iter().map(|part| part.len() as u32).sum();
        let header = [command, first, second, length, 0, !command].map(u32::to_le_bytes);
        let mut socket = self.0.lock().unwrap();
        // The reader notices a pulled cable.
        for part in [header.as_flattened()].iter().chain(parts) {
            let _ = socket.write_all(part);
        }
    }
}

/// The writing half of a stream.
pub struct Outlet {
    wire: Wire,
    ids: (u32, u32),
    acknowledgements: Receiver<()>,
}

impl Outlet {
    /// Sends `parts` as one message and waits until the server has taken it.
    pub fn send(&self, parts: &[&[u8]]) {
        self.wire.send(b"WRTE", self.ids.0, self.ids.1, parts);
        let _ = self.acknowledgements.recv();
    }

    /// Sends `bytes` as shell packets of the stream `id`.
    pub fn send_packets(&self, id: u8, bytes: &[u8]) {
        for piece in bytes.chunks(MAX_DATA - 5) {
            let [a, b, c, d] = (piece.len() as u32).to_le_bytes();
            self.send(&[&[id, a, b, c, d], piece]);
        }
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        self.wire.send(b"CLSE", self.ids.0, self.ids.1, &[]);
    }
}

/// The reading half of a stream. It ends when the stream is closed.
pub struct Inlet {
    messages: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
}

impl Inlet {
    /// Whether the other end is still there.
    pub fn is_open(&mut self) -> bool {
        loop {
            match self.messages.try_recv() {
                Ok(message) => self.unread.extend(message),
                Err(error) => return error == std::sync::mpsc::TryRecvError::Empty,
            }
        }
    }
}

impl Read for Inlet {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            self.unread = self.messages.recv().unwrap_or_default().into();
        }
        self.unread.read(buffer)
    }
}

/// Serves the first connection. The server cannot come back after the cable is pulled.
pub fn serve(listener: TcpListener, handset: Arc<Handset>) -> io::Result<()> {
    let (mut socket, _) = listener.accept()?;
    socket.set_nodelay(true)?;
    *handset.cable.lock().unwrap() = Some(socket.try_clone()?);
    let wire = Wire(Arc::new(Mutex::new(socket.try_clone()?)));
    let mut streams: HashMap<u32, (Sender<Vec<u8>>, Sender<()>)> = HashMap::new();
    for own_id in 1.. {
        let mut header = [[0; 4]; 6];
        socket.read_exact(header.as_flattened_mut())?;
        let [_, theirs, ours, length, ..] = header.map(u32::from_le_bytes);
        let mut data = vec![0; length as usize];
        socket.read_exact(&mut data)?;
        match &header[0] {
            // A key that the user has not accepted: every signature is answered with a new token.
            b"CNXN" | b"AUTH" if !handset.state().authorised => {
                const PUBLIC_KEY: u32 = 3;
                if theirs != PUBLIC_KEY {
                    wire.send(b"AUTH", 1, 0, &[&[7; 20]]);
                }
            }
            b"CNXN" => {
                let features = if handset.state().api >= 24 {
                    "shell_v2,cmd"
                } else {
                    ""
                };
                let banner = format!("device::ro.product.model=Stand-in;features={features}");
                wire.send(b"CNXN", VERSION, MAX_DATA as u32, &[banner.as_bytes()]);
            }
            b"OPEN" => {
                let service = String::from_utf8_lossy(&data)
                    .trim_end_matches('\0')
                    .to_owned();
                let Some(serve) = service_for(&handset, service) else {
                    wire.send(b"CLSE", 0, theirs, &[]);
                    continue;
                };
                let ((to_inlet, messages), (to_outlet, acknowledgements)) = (channel(), channel());
                streams.insert(own_id, (to_inlet, to_outlet));
                wire.send(b"OKAY", own_id, theirs, &[]);
                let (wire, ids, unread) = (wire.clone(), (own_id, theirs), VecDeque::new());
                serve(
                    Inlet { messages, unread },
                    Outlet {
                        wire,
                        ids,
                        acknowledgements,
                    },
                );
            }
            b"WRTE" if streams.contains_key(&ours) => {
                wire.send(b"OKAY", ours, theirs, &[]);
                let _ = streams[&ours].0.send(data);
            }
            b"OKAY" if streams.contains_key(&ours) => drop(streams[&ours].1.send(())),
            b"CLSE" => drop(streams.remove(&ours)),
            _ => {}
        }
    }
    Ok(())
}

type Service = Box<dyn FnOnce(Inlet, Outlet)>;

fn service_for(handset: &Arc<Handset>, service: String) -> Option<Service> {
    let (kind, argument) = service.split_once(':')?;
    if kind == "localabstract" {
        let listener = handset.state().sockets.remove(argument)?;
        return Some(Box::new(move |inlet, outlet| {
            drop(listener.send((inlet, outlet)))
        }));
    }
    let (handset, script) = (handset.clone(), argument.to_owned());
    let terminal = kind.ends_with(",pty");
    kind.starts_with("shell,v2").then(|| -> Service {
        Box::new(move |inlet, outlet| {
            std::thread::spawn(move || shell::serve(handset, inlet, outlet, terminal, &script));
        })
    })
}
