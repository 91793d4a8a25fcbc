//! The estimates behind a verdict. They know nothing of files or SQL, and apply no threshold to a
//! comparison: `sql/functions/` chooses their input and makes the verdict. `docs/compare.md` explains them.

pub(crate) mod change;
pub(crate) mod counterparts;
pub(crate) mod levels;
pub(crate) mod pairing;
pub(crate) mod statistics;
