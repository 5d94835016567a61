//! Random secrets, their hashes, and signatures.

use aws_lc_rs::{digest, hmac, rand};
use base64::prelude::*;

pub fn random_bytes() -> [u8; 24] {
    let mut bytes = [0; 24];
    rand::fill(&mut bytes).expect("the system gives random numbers");
    bytes
}

/// `prefix` and 192 random bits. The prefix tells a reader, and a leak scanner, what it opens.
pub fn new(prefix: &str) -> String {
    format!("{prefix}{}", hex(&random_bytes()))
}

/// What is stored in place of a secret. It is random and long, so a quick hash is enough.
pub fn hash(secret: &str) -> String {
    hex(digest::digest(&digest::SHA256, secret.as_bytes()).as_ref())
}

/// HMAC-SHA256, in base64.
pub fn sign(key: &[u8], message: &str) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, key);
    BASE64_STANDARD.encode(hmac::sign(&key, message.as_bytes()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
