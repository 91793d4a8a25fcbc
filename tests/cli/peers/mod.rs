//! Other programs as independent judges. They must be on the path.

mod browser;
mod duckdb;
mod postgres;
mod readers;
mod s3;
mod scipy;
