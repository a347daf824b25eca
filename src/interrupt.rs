//! What the user sees of long work, and how they stop it.

use std::io::{self, IsTerminal};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use cpss_runtime::Observer;
use indicatif::{ProgressBar, ProgressStyle};

const REFRESH: Duration = Duration::from_millis(200);

static OBSERVER: LazyLock<Observer> = LazyLock::new(Observer::default);

static STYLES: LazyLock<[ProgressStyle; 3]> = LazyLock::new(|| {
    [
        "{spinner} {human_pos} runs",
        "{bar:30} {human_pos} of {human_len} runs, {eta} left",
        "{spinner} {human_pos} states",
    ]
    .map(|template| ProgressStyle::with_template(template).expect("the templates are valid"))
});

/// Whether there is work that Ctrl-C can ask to stop.
static LISTENS: AtomicBool = AtomicBool::new(false);
static HELD_OFF: Mutex<()> = Mutex::new(());

fn handle_ctrl_c() -> anyhow::Result<()> {
    static HANDLER: OnceLock<Result<(), ctrlc::Error>> = OnceLock::new();
    let on_signal = || {
        if OBSERVER.cancel.swap(true, Relaxed) || !LISTENS.load(Relaxed) {
            let _no_file_is_being_written = HELD_OFF.lock();
            std::process::exit(crate::Status::Error as i32);
        }
    };
    HANDLER.get_or_init(|| ctrlc::set_handler(on_signal)).as_ref()?;
    Ok(())
}

/// From now on, the first Ctrl-C asks the work to stop, and the second ends the process.
pub fn listen() -> anyhow::Result<()> {
    LISTENS.store(true, Relaxed);
    handle_ctrl_c()
}

/// Ctrl-C does not end the process until this is dropped.
pub fn hold_off() -> anyhow::Result<MutexGuard<'static, ()>> {
    handle_ctrl_c()?;
    Ok(HELD_OFF.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn was_requested() -> bool {
    OBSERVER.cancel.load(Relaxed)
}

/// For work that outlasts one call of [`supervise`].
pub fn observer() -> &'static Observer {
    &OBSERVER
}

/// Like [`supervise`], for work that tells of its progress in words.
pub fn narrate<T>(status: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> anyhow::Result<T> {
    let update = move |spinner: &ProgressBar| {
        spinner.set_message(status());
        spinner.tick();
    };
    show_progress(ProgressBar::new_spinner, update, work)
}

/// Runs `work` under a progress bar, and listens for Ctrl-C.
pub fn supervise<T>(work: impl FnOnce(&Observer) -> T) -> anyhow::Result<T> {
    let observer = &*OBSERVER;
    for counter in [&observer.finished_runs, &observer.planned_runs, &observer.states] {
        counter.store(0, Relaxed);
    }
    let update = |bar: &ProgressBar| {
        let (done, planned) = (observer.finished_runs.load(Relaxed), observer.planned_runs.load(Relaxed));
        let (done, style) = match observer.states.load(Relaxed) {
            0 => (done, usize::from(done < planned)),
            states => (states, 2),
        };
        bar.set_style(STYLES[style].clone());
        bar.update(|state| {
            state.set_len(planned);
            state.set_pos(done);
        });
    };
    show_progress(ProgressBar::no_length, update, || work(observer))
}

fn show_progress<T>(
    new_bar: fn() -> ProgressBar,
    update: impl Fn(&ProgressBar) + Send,
    work: impl FnOnce() -> T,
) -> anyhow::Result<T> {
    listen()?;
    if !io::stderr().is_terminal() {
        return Ok(work());
    }
    let (working, finished) = mpsc::channel::<()>();
    Ok(std::thread::scope(|scope| {
        scope.spawn(move || {
            let bar = new_bar();
            while finished.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                update(&bar);
            }
            bar.finish_and_clear();
        });
        let _signals_the_end = working;
        work()
    }))
}
