//! The conversation with the editor: its start and end, and which function answers which message.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use cpss_compiler::Files;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::*;
use serde_json::{Value, from_value, json};

use crate::features::diagnostics::Published;
use crate::features::{completion, formatting, hover, navigation, outline, rename, semantic_tokens};
use crate::uri;
use crate::workspace::Workspace;

/// Edits that queued up during one check are all applied before the next.
const WAIT_FOR_MORE: Duration = Duration::from_millis(1);
/// Models, maps, and the images of occupancy maps.
const WATCHED_FILES: &str = "**/*.{cpss,csv,tsv,txt,gml,citygml,xml,cityjson,jsonl,json,map,ifc,osm,pbf,geojson,graphml,yaml,yml,toml,pgm,png,bmp}";

struct Server<'a> {
    connection: &'a Connection,
    workspace: Workspace<'a>,
    published: Published,
    is_shut_down: bool,
}

/// Talks to an editor on standard input and output until it says `exit`.
pub fn serve(disk: &dyn Files) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let about = json!({ "name": "cpss", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))?;

    let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let folders = folders.chain([&params["rootUri"]]).filter_map(|uri| uri::to_path(&uri.as_str()?.parse().ok()?));
    let mut folders = Vec::from_iter(folders);
    folders.dedup();
    let workspace = Workspace::new(disk, folders);
    let mut server =
        Server { connection: &connection, workspace, published: Published::default(), is_shut_down: false };
    if params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        server.watch_files()?;
    }
    server.run()?;
    let is_shut_down = server.is_shut_down;
    drop(server);
    drop(connection);
    threads.join()?;
    if !is_shut_down {
        bail!("the editor left without a `shutdown` request");
    }
    Ok(())
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let completion = CompletionOptions { trigger_characters: Some(vec![".".to_owned()]), ..Default::default() };
    let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    let tokens = SemanticTokensOptions {
        legend: semantic_tokens::legend(),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        completion_provider: Some(completion),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        document_formatting_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        semantic_tokens_provider: Some(tokens.into()),
        ..Default::default()
    }
}

impl Server<'_> {
    fn run(&mut self) -> Result<()> {
        let (receiver, mut has_changed) = (&self.connection.receiver, false);
        loop {
            let message = if has_changed { receiver.recv_timeout(WAIT_FOR_MORE).ok() } else { receiver.recv().ok() };
            match message {
                Some(Message::Notification(notification)) if notification.method == told::Exit::METHOD => break,
                Some(Message::Notification(notification)) => match contained(|| self.take_note(notification)) {
                    Ok(is_change) => has_changed |= is_change,
                    Err(error) => self.log(&error)?,
                },
                Some(Message::Request(request)) => {
                    if std::mem::take(&mut has_changed) {
                        self.publish_diagnostics()?;
                    }
                    let response = self.respond(request);
                    self.send(response)?;
                }
                Some(Message::Response(_)) => {}
                None if std::mem::take(&mut has_changed) => self.publish_diagnostics()?,
                None => break,
            }
        }
        Ok(())
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let refuse = |code: ErrorCode, message: String| Response::new_err(id.clone(), code as i32, message);
        if self.is_shut_down {
            return refuse(ErrorCode::InvalidRequest, "the server has been shut down".to_owned());
        }
        match contained(|| self.answer(&method, params)) {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => refuse(ErrorCode::MethodNotFound, format!("unknown request `{method}`")),
            Err(error) if error.is::<serde_json::Error>() => refuse(ErrorCode::InvalidParams, error.to_string()),
            Err(error) => refuse(ErrorCode::RequestFailed, error.to_string()),
        }
    }

    /// `None` if the method is unknown.
    fn answer(&mut self, method: &str, params: Value) -> Result<Option<Value>> {
        let workspace = &mut self.workspace;
        Ok(Some(match method {
            asked::Shutdown::METHOD => {
                self.is_shut_down = true;
                Value::Null
            }
            asked::HoverRequest::METHOD => json!(hover::hover(workspace, from_value(params)?)?),
            asked::Completion::METHOD => json!(completion::complete(workspace, from_value(params)?)?),
            asked::GotoDefinition::METHOD => json!(navigation::definition(workspace, from_value(params)?)?),
            asked::References::METHOD => json!(navigation::references(workspace, from_value(params)?)?),
            asked::DocumentHighlightRequest::METHOD => json!(navigation::highlights(workspace, from_value(params)?)?),
            asked::PrepareRenameRequest::METHOD => json!(rename::prepare(workspace, from_value(params)?)?),
            asked::Rename::METHOD => json!(rename::rename(workspace, from_value(params)?)?),
            asked::DocumentSymbolRequest::METHOD => json!(outline::symbols(workspace, from_value(params)?)?),
            asked::CodeLensRequest::METHOD => json!(outline::lenses(workspace, from_value(params)?)?),
            asked::SemanticTokensFullRequest::METHOD => json!(semantic_tokens::all(workspace, from_value(params)?)?),
            asked::Formatting::METHOD => json!(formatting::format(workspace, from_value(params)?)?),
            _ => return Ok(None),
        }))
    }

    /// Returns whether some file may have changed.
    fn take_note(&mut self, Notification { method, params }: Notification) -> Result<bool> {
        let Workspace { documents, imports, .. } = &mut self.workspace;
        match method.as_str() {
            told::DidChangeTextDocument::METHOD => {
                let DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                let path = documents.path(&text_document.uri);
                documents.change(&path, text_document.version, content_changes);
                imports.update(documents, path);
                return Ok(true);
            }
            told::DidOpenTextDocument::METHOD => {
                documents.open(from_value::<DidOpenTextDocumentParams>(params)?.text_document);
            }
            told::DidCloseTextDocument::METHOD => {
                let path = documents.path(&from_value::<DidCloseTextDocumentParams>(params)?.text_document.uri);
                documents.open.remove(&path);
            }
            told::DidChangeWatchedFiles::METHOD => {
                // Only a model can change which files import which.
                let DidChangeWatchedFilesParams { changes } = from_value(params)?;
                if !changes.iter().any(|change| change.uri.as_str().ends_with(".cpss")) {
                    return Ok(true);
                }
            }
            told::DidSaveTextDocument::METHOD => {}
            _ => return Ok(false),
        }
        self.workspace.search();
        Ok(true)
    }

    fn publish_diagnostics(&mut self) -> Result<()> {
        let mut models = Vec::new();
        for main in self.workspace.keep_open_models() {
            match contained(|| Ok(self.workspace.analysis(&main))) {
                Ok(analysis) => models.push(analysis),
                Err(error) => self.log(&error)?,
            }
        }
        match contained(|| Ok(self.published.update(&self.workspace, &models))) {
            Ok(changes) => changes.into_iter().try_for_each(|params| self.notify::<told::PublishDiagnostics>(params)),
            Err(error) => self.log(&error),
        }
    }

    fn watch_files(&self) -> Result<()> {
        let method = told::DidChangeWatchedFiles::METHOD;
        let options = json!({ "watchers": [{ "globPattern": WATCHED_FILES }] });
        let params = json!({ "registrations": [{ "id": method, "method": method, "registerOptions": options }] });
        self.send(Request::new(0.into(), asked::RegisterCapability::METHOD.to_owned(), params))
    }

    fn log(&self, error: &anyhow::Error) -> Result<()> {
        self.notify::<told::LogMessage>(LogMessageParams { typ: MessageType::ERROR, message: error.to_string() })
    }

    fn notify<N: told::Notification>(&self, params: N::Params) -> Result<()> {
        self.send(Notification::new(N::METHOD.to_owned(), params))
    }

    fn send(&self, message: impl Into<Message>) -> Result<()> {
        self.connection.sender.send(message.into()).map_err(|_| anyhow!("the editor no longer listens"))
    }
}

/// Turns a panic into an error. An analysis is stored only once it is whole, so the next message finds nothing broken.
fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("cpss has met a bug of its own; the server's standard error has the details")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_an_error() {
        let error = super::contained::<()>(|| panic!("on purpose")).unwrap_err();
        assert!(error.to_string().contains("a bug of its own"));
    }

    #[test]
    fn every_kind_of_map_is_watched() {
        let files: &[(&str, &str)] = &[("main.cpss", "space S = load(\"map.unknown\");"), ("map.unknown", "")];
        let error = cpss_compiler::check(&files, "main.cpss".as_ref(), &[]).diagnostics.remove(0);
        let text = error.hint.unwrap_or_default();
        let known: Vec<&str> = text.split([' ', ',', '`']).filter_map(|word| word.strip_prefix('.')).collect();
        assert!(known.contains(&"graphml"), "{text}");
        let watched: Vec<&str> = super::WATCHED_FILES.split(['{', ',', '}']).collect();
        assert!(known.iter().all(|extension| watched.contains(extension)), "{text}");
    }
}
