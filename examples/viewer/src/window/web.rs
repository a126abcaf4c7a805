//! How files and the title work on a page. No file leaves the browser.

use std::sync::mpsc::Sender;

use eframe::egui::{Context, DroppedFileHandle};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;

use super::opening::{Arrival, Place, Source};
use super::{Viewer, set_style};

fn element(id: &str) -> Option<Element> {
    web_sys::window()?.document()?.get_element_by_id(id)
}

/// Starts the viewer on the page's canvas, or says on the page why it cannot.
pub fn start() {
    spawn_local(async {
        let started = run().await;
        match (element("notice"), started) {
            (Some(notice), Ok(())) => _ = notice.set_attribute("hidden", ""),
            (Some(notice), Err(error)) => {
                let reason = error.as_string().unwrap_or_else(|| format!("{error:?}"));
                notice.set_text_content(Some(&format!("The viewer cannot start: {reason}")));
            }
            (None, _) => {}
        }
    });
}

async fn run() -> Result<(), JsValue> {
    let canvas = element("viewer").ok_or("the page has no canvas")?.dyn_into()?;
    let create: eframe::AppCreator<'_> = Box::new(|creation| {
        set_style(&creation.egui_ctx);
        Ok(Box::new(Viewer::new([])))
    });
    eframe::WebRunner::new().start(canvas, eframe::WebOptions::default(), create).await
}

pub(super) fn pick(context: &Context, place: Place, arrivals: &Sender<Arrival>) {
    let (context, arrivals) = (context.clone(), arrivals.clone());
    spawn_local(async move {
        if let Some(file) = rfd::AsyncFileDialog::new().pick_file().await {
            _ = arrivals.send((place, Source::of_bytes(file.file_name(), Ok(file.read().await))));
            context.request_repaint();
        }
    });
}

pub(super) fn read_dropped(
    context: &Context,
    files: Vec<(Place, DroppedFileHandle)>,
    arrivals: &Sender<Arrival>,
) {
    if files.is_empty() {
        return;
    }
    let (context, arrivals) = (context.clone(), arrivals.clone());
    spawn_local(async move {
        for (place, file) in files {
            let bytes =
                file.bytes_async().await.map_err(|reason| std::io::Error::other(reason).into());
            _ = arrivals.send((place, Source::of_bytes(file.path().to_string_lossy(), bytes)));
            context.request_repaint();
        }
    });
}

pub(super) fn set_title(_: &Context, title: &str) {
    web_sys::window().and_then(|it| it.document()).into_iter().for_each(|it| it.set_title(title));
}
