//! Ballista's two servers, with our functions and codecs.

use std::error::Error;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use ballista_core::extension::SessionConfigExt;
use ballista_core::utils::default_session_builder;
use ballista_executor::executor_process::{ExecutorProcessConfig, start_executor_process};
use ballista_scheduler::cluster::BallistaCluster;
use ballista_scheduler::config::SchedulerConfig;
use ballista_scheduler::scheduler_process::start_server;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::prelude::{SessionConfig, SessionContext};

use crate::client::{USUAL_PORT, host_and_port};
use crate::codecs::{Steps, Tables};
use crate::mends::Mends;
use crate::orders::MEMORY_BYTES;

type Outcome = Result<(), Box<dyn Error>>;

/// In seconds. After a few of these without a word, an executor's work goes to the others.
const HEARTBEAT: u64 = 3;

#[derive(clap::Args)]
pub(crate) struct Scheduler {
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    bind: IpAddr,
    #[arg(long, default_value_t = USUAL_PORT)]
    port: u16,
    /// The name by which executors reach it [default: that address]
    #[arg(long, value_name = "HOST")]
    name: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct Executor {
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1", value_parser = host_and_port)]
    scheduler: (String, u16),
    /// The address to listen on
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// The port for rows. The next one is for tasks
    #[arg(long, default_value_t = USUAL_PORT + 1, value_parser = clap::value_parser!(u16).range(1..65535))]
    port: u16,
    /// The name by which the scheduler, other executors and clients reach it [default: that address]
    #[arg(long, value_name = "HOST")]
    name: Option<String>,
    /// How many tasks run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    tasks: Option<std::num::NonZeroUsize>,
    /// The memory in which one task computes a view, before it spills to disk
    #[arg(long, value_name = "MIB", default_value_t = 2048)]
    task_memory: u32,
}

pub(crate) fn run(server: impl Future<Output = Outcome>) -> Outcome {
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("warn"));
    // Plans are decoded and optimised by recursion.
    tokio::runtime::Builder::new_multi_thread().thread_stack_size(64 << 20).enable_all().build()?.block_on(server)
}

fn session(config: SessionConfig) -> datafusion::error::Result<SessionState> {
    let state = SessionStateBuilder::new_from_existing(default_session_builder(config)?);
    let mut context = SessionContext::new_with_state(state.with_physical_optimizer_rule(Arc::new(Mends)).build());
    vaisql::cluster::add_functions(&mut context, "UTC").map(|()| context.state())
}

impl Scheduler {
    pub(crate) async fn serve(self) -> Outcome {
        let config = SchedulerConfig {
            bind_host: self.bind.to_string(),
            bind_port: self.port,
            external_host: self.name.unwrap_or(self.bind.to_string()),
            executor_timeout_seconds: 5 * HEARTBEAT,
            expire_dead_executor_interval_seconds: HEARTBEAT,
            no_executors_grace_period_seconds: 5 * HEARTBEAT,
            override_session_builder: Some(Arc::new(session)),
            override_logical_codec: Some(Arc::new(Tables::default())),
            override_physical_codec: Some(Arc::new(Steps::default())),
            ..SchedulerConfig::default()
        };
        Ok(start_server(
            BallistaCluster::new_from_config(&config).await?,
            SocketAddr::new(self.bind, self.port),
            Arc::new(config),
        )
        .await?)
    }
}

impl Executor {
    pub(crate) async fn serve(self) -> Outcome {
        MEMORY_BYTES.get_or_init(|| (self.task_memory as usize) << 20);
        let usual = ExecutorProcessConfig::default();
        let config = ExecutorProcessConfig {
            bind_host: self.bind.to_string(),
            external_host: Some(self.name.unwrap_or(self.bind.to_string())),
            port: self.port,
            grpc_port: self.port + 1,
            scheduler_host: self.scheduler.0,
            scheduler_port: self.scheduler.1,
            scheduler_connect_timeout_seconds: 60,
            vcores: self.tasks.map_or(usual.vcores, usize::from),
            executor_heartbeat_interval_seconds: HEARTBEAT,
            override_function_registry: Some(Arc::new((&session(SessionConfig::new_with_ballista())?).into())),
            override_logical_codec: Some(Arc::new(Tables::default())),
            override_physical_codec: Some(Arc::new(Steps::default())),
            ..usual
        };
        Ok(start_executor_process(Arc::new(config)).await?)
    }
}
