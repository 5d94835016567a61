//! What a reporter sees: how to record and upload, then what was read.

use maud::{Markup, html};

use super::{Page, api, as_sentence, counted, moment, plain, tag};
use crate::intake::error::Result;
use crate::intake::http::call::Call;
use crate::intake::http::reports::progress_of;
use crate::intake::store::reports::{LONGEST_TITLE, State, Status};
use crate::intake::store::word;

fn how_to_record() -> Markup {
    html! {
        ol.guide {
            li {
                b { "Turn on Show taps" }
                p { "Open Settings › System › Developer options, and turn on " b { "Show taps" } "." }
                p.faint { "No Developer options? In Settings › About phone, tap Build number seven times." }
            }
            li {
                b { "Record the entire screen" }
                p { "Pull down the quick settings and choose " b { "Screen record" } ". Open the app, make the problem happen, wait a second, and stop." }
            }
        }
    }
}

pub async fn upload(call: Call) -> Result<Page> {
    let (project, limits) = (call.project(), call.front.site.limits);
    let title = format!("Report a problem with {}", project.settings.title);
    let length = match limits.seconds {
        seconds if seconds % 60 == 0 => counted(seconds as i64 / 60, "minute"),
        seconds => counted(seconds as i64, "second"),
    };
    let main = html! {
        h1 { (title) }
        p.lead { "Send a screen recording, and the team gets the exact steps." }
        (how_to_record())
        form.card.stack #upload data-call={ "POST /api/projects/" (project.name) "/reports" }
            data-key=(project.upload_key) data-megabytes=(limits.megabytes) {
            label {
                "Your recording"
                input type="file" accept="video/*,image/gif" required;
                small { "Up to " (length) " and " (limits.megabytes) " MB." }
            }
            label {
                span { "What went wrong? " small { "Optional" } }
                textarea name="title" rows="2" maxlength=(LONGEST_TITLE) {}
            }
            progress hidden {}
            button.primary { "Send the recording" }
        }
        section #earlier hidden { h2 { "Sent from this browser" } ul {} }
        p.faint {
            "Only the team can watch it. The sound is removed, and typing that is recognised as a password is blanked; "
            "everything else on your screen stays visible. You can delete your upload at any time"
            @if let Some(days) = project.settings.keep_days {
                ", and it is deleted after " (counted(days.into(), "day"))
            }
            "."
        }
    };
    Ok(plain(&title, main))
}

pub async fn receipt(call: Call) -> Result<Page> {
    let (report, progress) = (call.report(), progress_of(&call).await?);
    let is_reading = progress.state == State::Reading;
    let main = html! {
        section #progress data-live data-busy[is_reading] aria-live="polite" {
            h1 { @match progress.state {
                State::Reading => "Reading your recording…",
                State::Ready => "Thank you. Here is what we saw",
                State::NoTouches | State::Failed => "Please record it again",
            } }
            p.faint {
                "Report " (report.id) " about " (call.project().settings.title) " · " (moment(report.created))
                @if progress.status != Status::New { " " (tag(&word(&progress.status))) }
            }
            @if !report.title.is_empty() { blockquote { (report.title) } }
            @if let Some(advice) = &progress.advice { p.note.warn { (as_sentence(advice)) } }
            @match progress.state {
                State::Reading => {
                    progress {}
                    p { "It has arrived safely. You may close this page." }
                }
                State::Ready => ol.card.sentences #steps { @for step in &progress.steps { li { (step) } } },
                State::NoTouches | State::Failed => (how_to_record()),
            }
        }
        div.row {
            a.button #again hidden { "Send another" }
            form data-call={ "DELETE " (api(report)) } data-key=(call.param::<String>("receipt")?)
                data-confirm="Delete your recording, and everything that was made from it?" data-gone {
                button.danger { "Delete my upload" }
            }
        }
        p.faint { "Keep this page's address to come back. Anyone who has it can read these steps and delete the upload." }
        template #gone { h1 { "Deleted" } p { "Your recording, and everything that was made from it, is gone." } }
    };
    Ok(plain("Your report", main))
}
