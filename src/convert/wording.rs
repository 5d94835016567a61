//! What Android and crash reporters say, so that a dialog is known by its text.
//!
//! The dialogs' strings are those of Android 10's framework and of the permission controller, in
//! the languages whose letters the text model reads.

use crate::script::Answer;
use crate::vision::text::folded;

/// How the title of a dialog about a crash or a hang ends, after the app's name.
const STOPPED: &str = "has stopped|keeps stopping|isn't responding\
    |wurde beendet|wird wiederholt beendet|reagiert nicht\
    |ha dejado de funcionar|sigue sin funcionar|no responde|se detuvo|continúa fallando\
    |a cessé de fonctionner|s'arrête systématiquement|plante continuellement|ne répond pas\
    |si è interrotta|continua a interrompersi|non risponde\
    |parou|apresenta falhas continuamente|não está respondendo\
    |sofreu uma falha de sistema|continua a falhar|não está a responder\
    |is gestopt|stopt steeds|reageert niet|przestała działać|wciąż przestaje działać|nie odpowiada\
    |durdu|sürekli olarak duruyor|yanıt vermiyor|telah berhenti|terus berhenti|tidak menanggapi\
    |přestala fungovat|přestává fungovat|nereaguje|har kraschat|kraschar gång på gång|svarar inte\
    |s-a oprit|se oprește încontinuu|nu răspunde\
    |停止运行|没有响应|停止運作|沒有回應|が停止しました|停止しています|応答していません";
/// That dialog's buttons: close the app, or open it again.
const AFTER_STOP: &str = "Close app|Open app again|App schließen|App wieder öffnen\
    |Cerrar aplicación|Cerrar app|Volver a abrir la aplicación|Volver a abrir la app\
    |Fermer l'application|Rouvrir l'application|Chiudi app|Riapri l'app\
    |Fechar app|Fechar aplicação|Abrir app novamente|Abrir aplicação novamente\
    |App sluiten|App opnieuw openen|Zamknij aplikację|Otwórz aplikację ponownie\
    |Uygulamayı kapat|Uygulamayı tekrar aç|Tutup aplikasi|Buka aplikasi lagi\
    |Zavřít aplikaci|Znovu spustit aplikaci|Stäng appen|Öppna appen igen\
    |Închideți aplicația|Deschideți din nou aplicația\
    |关闭应用|重新打开应用|關閉應用程式|再次開啟應用程式|アプリを閉じる|アプリを再起動\
    |App info|Mute until device restarts";
/// What an app's own crash handler says.
const CRASHED: &str = "app crashed|application crashed|app has crashed|application has crashed\
    |UI crashed|unexpected error occurred. Sorry for the inconvenience|FATAL EXCEPTION:";
/// A crash reporter also names a fault, a report, and what becomes of the report.
const REPORTING: [&str; 3] = [
    "crash|error|went wrong|encountered a problem",
    "report",
    "being generated|being prepared|has been sent|was sent|to the developer",
];
const ALLOW: &str = "Allow|While using the app|Only this time|Allow all the time|Allow all\
    |Allow only while using the app|Allow access to media only\
    |Zulassen|Bei Nutzung der App|Nur dieses Mal|Immer zulassen\
    |Permitir|Mientras se usa la aplicación|Solo esta vez|Permitir siempre\
    |Autoriser|Lorsque vous utilisez l'appli|Uniquement cette fois-ci|Toujours autoriser\
    |Consenti|Mentre usi l'app|Solo questa volta|Consenti sempre\
    |Durante o uso do app|Apenas esta vez|Permitir o tempo todo\
    |Toestaan|Zezwól|İzin ver|Izinkan|Povolit|Tillåt|Permiteți\
    |允许|仅在使用该应用时允许|仅限这一次|始终允许|允許|使用應用程式時|一律允許\
    |許可|アプリの使用時のみ|今回のみ|常に許可";
const DENY: &str = "Deny|Don't allow|Deny & don't ask again|Ablehnen|Nicht zulassen\
    |Denegar|No permitir|Refuser|Ne pas autoriser|Rifiuta|Non consentire|Negar|Recusar|Não permitir\
    |Weigeren|Odmów|Reddet|Tolak|Odepřít|Neka|Refuzați|拒绝|不允许|拒絕|拒否|許可しない";
/// Apps that launchers show and that sheets for sharing seldom do.
const STOCK_APPS: &str = "Calculator|Calendar|Camera|Clock|Contacts|Downloads|Gallery|Settings\
    |Phone|Browser|Files|Music|Weather|Photos|Chrome|Google|YouTube|Maps|Play Store|Play Music\
    |Duo|Gmail|Kamera|Einstellungen|Uhr|Kalender|Cámara|Ajustes|Reloj|Calculadora|Paramètres\
    |Horloge|Câmera|Relógio|Impostazioni|Fotocamera|设置|相机|时钟|日历|图库|计算器|設定|カメラ|時計";
const CLEAR_ALL: &str = "Clear all|Close all";
const LEAVE: &str = "Exit|Quit|Close|Close app|Exit app|Yes";
const FAULTS: &str = "error|fail|exception|NaN|null|undefined|invalid|wrong|cannot|unable";

/// Readings this alike say the same. Lower takes "Allow" for "Follow".
const SAME: f64 = 0.85;

fn phrases(list: &str) -> impl Iterator<Item = String> {
    list.split('|').map(folded)
}

fn is_one_of(text: &str, list: &str) -> bool {
    let text = folded(text);
    phrases(list).any(|phrase| strsim::normalized_levenshtein(&phrase, &text) >= SAME)
}

fn holds_one_of(text: &str, list: &str) -> bool {
    let text = folded(text);
    phrases(list).any(|phrase| text.contains(&phrase))
}

/// What the button of a permission dialog that says `text` answers.
pub fn permission_answer(text: &str) -> Option<Answer> {
    [(DENY, Answer::Deny), (ALLOW, Answer::Allow)]
        .into_iter()
        .find_map(|(list, answer)| is_one_of(text, list).then_some(answer))
}

/// Whether `text` holds what Android's title says of an app that crashed or hangs.
pub(super) fn says_stopped(text: &str) -> bool {
    holds_one_of(text, STOPPED)
}

/// Whether `lines` are Android's own dialog about a crash, rather than an app's about a timer or
/// a server. Up to Android 6 it begins with "Unfortunately" and has only an OK button.
pub fn is_crash_dialog(lines: &[&str]) -> bool {
    let text = lines.join(" ");
    says_stopped(&text)
        && (holds_one_of(&text, "Unfortunately|Do you want to close it")
            || lines.iter().any(|line| is_one_of(line, AFTER_STOP)))
}

/// Whether `text` is an app's own notice that it has crashed.
pub(super) fn tells_of_crash(text: &str) -> bool {
    holds_one_of(text, CRASHED) || REPORTING.iter().all(|list| holds_one_of(text, list))
}

/// Whether `text` is the name of an app that comes with phones.
pub(super) fn is_stock_app(text: &str) -> bool {
    is_one_of(text, STOCK_APPS)
}

/// Whether `text` is the button that ends all recent apps.
pub(super) fn clears_recents(text: &str) -> bool {
    is_one_of(text, CLEAR_ALL)
}

/// Whether a button that says `text` may be meant to leave the app.
pub(super) fn leaves_app(text: &str) -> bool {
    is_one_of(text, LEAVE)
}

/// Whether `text` sounds like something going wrong.
pub(super) fn names_fault(text: &str) -> bool {
    holds_one_of(text, FAULTS)
}

/// Whether an icon's `label` shares a word with a `package`, as "AnkiDroid" does with `com.ichi2.anki`.
pub(super) fn names_package(label: &str, package: &str) -> bool {
    const SHORTEST: usize = 4;
    let telling = |word: &String| {
        word.chars().count() >= SHORTEST && !is_one_of(word, "android|google|debug|mobile|github")
    };
    let shares = |words: &str, whole: &str| {
        let words = words.split(|c: char| !c.is_alphanumeric()).map(folded);
        words
            .filter(telling)
            .any(|word| folded(whole).contains(&word))
    };
    shares(label, package) || shares(package, label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_button_both_allows_and_denies() {
        for (list, answer) in [(ALLOW, Answer::Allow), (DENY, Answer::Deny)] {
            for button in list.split('|') {
                assert_eq!(permission_answer(button), Some(answer), "{button}");
            }
        }
        assert_eq!(permission_answer("DON’T ALL0W"), Some(Answer::Deny));
        assert_eq!(permission_answer("Follow"), None);
    }

    #[test]
    fn an_apps_own_messages_are_no_crashes() {
        assert!(is_crash_dialog(&[
            "Unfortunately, Notes has",
            "stopped.",
            "OK"
        ]));
        assert!(is_crash_dialog(&[
            "Notes wurde beendet",
            "App wieder öffnen"
        ]));
        assert!(is_crash_dialog(&[
            "便签屡次停止运行",
            "应用信息",
            "关闭应用"
        ]));
        assert!(!is_crash_dialog(&["The timer has stopped", "OK"]));
        assert!(!is_crash_dialog(&["The server isn't responding", "Retry"]));
        assert!(tells_of_crash("An error occurred. A report was sent."));
        for text in [
            "Something went wrong. Retry",
            "Send crash reports",
            "Report sent",
        ] {
            assert!(!tells_of_crash(text), "{text}");
        }
    }

    #[test]
    fn a_label_names_a_package_by_a_telling_word() {
        assert!(names_package("NotePad Debug", "org.example.note"));
        assert!(!names_package("Android Auto", "com.android.notes"));
    }
}
