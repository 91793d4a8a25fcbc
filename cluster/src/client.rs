//! Sends a session's plans to a scheduler.

use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use ballista_core::extension::{SessionConfigExt, SessionStateExt};
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::error::Result;
use datafusion::execution::SessionState;
use vaisql::cluster::{Cluster, Source};

use crate::codecs::Tables;
use crate::table::Sent;

pub(crate) const USUAL_PORT: u16 = 50050;

#[derive(Debug)]
struct Scheduler(String);

/// From `HOST`, `HOST:PORT`, or either after `http://` or `df://`.
pub(crate) fn host_and_port(url: &str) -> Result<(String, u16), String> {
    let place = ["http://", "df://"].iter().find_map(|it| url.strip_prefix(it)).unwrap_or(url).trim_end_matches('/');
    let (host, port) =
        place.rsplit_once(':').map_or((place, Some(USUAL_PORT)), |(host, port)| (host, port.parse().ok()));
    port.filter(|_| !host.contains(['/', '@']))
        .map(|port| (host.to_owned(), port))
        .ok_or("the address is not of the form HOST:PORT".to_owned())
}

/// Ballista would try for minutes.
pub(crate) fn connect(url: &str) -> Result<Arc<dyn Cluster>, String> {
    let (host, port) = host_and_port(url)?;
    let addresses = format!("{host}:{port}").to_socket_addrs().map_err(|cause| format!("{host}: {cause}"))?;
    let tries = addresses.map(|address| TcpStream::connect_timeout(&address, Duration::from_secs(5)).map(drop));
    tries.reduce(Result::or).transpose().map_err(|cause| format!("{host}:{port}: {cause}"))?;
    Ok(Arc::new(Scheduler(format!("http://{host}:{port}"))))
}

impl Cluster for Scheduler {
    fn connect(&self, mut state: SessionState) -> Result<SessionState> {
        // What tunes the local engine must not reach Ballista. Given a join that collects one side, it can split that up
        // under a step that reads only one partition, and so lose rows. So no join is of that kind.
        let mut config = state.config().clone();
        let options = config.options_mut();
        options.optimizer = Default::default();
        options.optimizer.enable_leaf_expression_pushdown = false;
        *state.config_mut() = config
            .upgrade_for_ballista()
            .with_ballista_logical_extension_codec(Arc::new(Tables::default()))
            // It leaves a job waiting for ever when one side of a join turns out empty.
            .with_ballista_adaptive_query_planner(false)
            .with_target_partitions(8)
            .set_u64("datafusion.optimizer.hash_join_single_partition_threshold", 0)
            .set_u64("datafusion.optimizer.hash_join_single_partition_threshold_rows", 0);
        state.upgrade_for_ballista(self.0.clone())
    }

    fn table(&self, schema: SchemaRef, source: Source) -> Result<Arc<dyn TableProvider>> {
        Ok(Arc::new(Sent::new(schema, source)?))
    }
}
