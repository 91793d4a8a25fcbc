//! Text that nobody can guess.

use crate::error::{Error, Result};

/// 128 random bits, as text.
pub(crate) fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| {
        Error::new("cannot make a random token")
            .found(cause.to_string())
            .help("check the system's source of randomness")
    })?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
