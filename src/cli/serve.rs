use anyhow::{Context, Result};
use clap::Args;
use tokio::net::TcpListener;

use super::{Setup, start_translator};
use crate::engine::Task;

#[derive(Args)]
pub struct Serve {
    /// The address to listen on [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
    #[command(flatten)]
    setup: Setup,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let mut config = self.setup.into_config()?;
        config.listen = self.listen.unwrap_or(config.listen);
        // First, so that a taken port is reported before anything is installed or loaded.
        let listener =
            TcpListener::bind(&config.listen).await.with_context(|| format!("cannot listen on {}", config.listen))?;
        let translator = start_translator(&config, &Task::ALL).await?;
        let stop = stop_signal()?;
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() && config.api_keys.is_empty() {
            tracing::warn!("other machines can reach this address, and no api_keys are set");
        }
        tracing::info!(
            song = translator.song.name,
            dialogue = translator.dialogue.name,
            workers = config.workers(),
            "listening on http://{address}"
        );
        crate::http::serve(listener, translator, config, stop).await;
        Ok(())
    }
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
