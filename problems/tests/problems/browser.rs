//! Runs a script in a trace page, in headless Chromium.

use std::fs;
use std::process::Command;

use crate::program::scratch;
use crate::trace::stdout;

/// What a script needs to use the page as a reader does. Its `say` lines come back from `drive`.
const HANDS: &str = r##"
    const all = (selector) => [...document.querySelectorAll(selector)];
    const text = (selector) => all(selector).map((node) => node.textContent).join("|");
    const press = (key) =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const click = (node) => node.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    const find = (query) => {
        const [field] = all("#find");
        field.value = query;
        field.dispatchEvent(new Event("input"));
        field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    };
    const box = (selector) => all(selector)[0].getBoundingClientRect();
    const inView = (selector) => {
        const [own, stage] = [box(selector), box("#stage")];
        const across = own.left >= stage.left && own.right <= stage.right;
        return across && own.top >= stage.top && own.bottom <= stage.bottom;
    };
    const pointer = (type, pointerId, x, y) => {
        const place = { clientX: box("#stage").left + x, clientY: box("#stage").top + y };
        const event = new PointerEvent(`pointer${type}`, { pointerId, ...place, bubbles: true });
        all("#stage")[0].dispatchEvent(event);
    };
    const onScreen = (selector) => {
        const { left, top, height } = box(selector);
        return document.elementFromPoint(left + 2, top + height / 2)?.closest(selector) === all(selector)[0];
    };
    const known = () => all("g:not(.pending) > .cell");
    const report = document.body.appendChild(document.createElement("samp"));
    const say = (...words) => report.append(words.join(" ") + "\n");
"##;

/// Runs `script` in `page`, in a desktop's window.
pub fn drive(name: &str, page: &str, script: &str) -> Vec<String> {
    drive_at(1280, name, page, script)
}

/// Opens `page` at this `width` in headless Chromium, which `CHROMIUM` may name, and runs `script`.
pub fn drive_at(width: u32, name: &str, page: &str, script: &str) -> Vec<String> {
    let directory = scratch(name);
    let file = directory.join("page.html");
    let driver = format!("{HANDS} try {{ {script} }} catch (error) {{ say(error); }}");
    fs::write(&file, format!(r#"{page}<script type="module">{driver}</script>"#)).unwrap();

    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--disable-sync", &format!("--window-size={width},800"), "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", directory.join("profile").display()));
    // Chromium will not start its sandbox as root.
    if cfg!(unix) && stdout(Command::new("id").arg("-u")).trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    let dom = stdout(chromium.arg(file));
    let (_, report) = dom.split_once("<samp>").expect("the script ran");
    report.split_once("</samp>").unwrap().0.lines().map(String::from).collect()
}
