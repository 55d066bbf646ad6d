//! Steps through a replay in headless Chromium.

use crate::folder::Folder;

/// Holds the page in a frame as wide as a phone, works its controls, and writes down what it shows.
const DRIVER: &str = r##"<iframe style="width: 360px; height: 700px; border: 0"></iframe><pre id="log"></pre><script>
const frame = document.querySelector("iframe");
frame.onload = async () => {
  const page = frame.contentDocument, $ = (id) => page.getElementById(id), seen = [];
  const look = () => seen.push([$("count").textContent, page.querySelectorAll("#board use").length,
    page.querySelector("[aria-current]")?.textContent, $("detail").textContent.split(":")[0], $("output").textContent.trim()].join("|"));
  const key = (key) => page.dispatchEvent(new KeyboardEvent("keydown", { key }));
  look();
  $("next").click(); look();
  key("ArrowRight"); look();
  key("ArrowLeft"); key("ArrowLeft"); look();
  $("slider").value = 3; $("slider").dispatchEvent(new Event("input")); look();
  $("first").click(); $("play").click();
  await new Promise((done) => setTimeout(done, 5000));
  look();
  seen.push(`${$("play").textContent}|${page.documentElement.scrollWidth <= 360}|${page.querySelectorAll("b").length}`);
  document.getElementById("log").textContent = encodeURIComponent(seen.join("\n")).replace(/%20/g, " ").replace(/%7C/g, "|").replace(/%0A/g, "\n");
};
frame.srcdoc = PAGE;
</script>"##;

#[test]
#[ignore = "needs `chromium` on the path; .ci/run runs it"]
fn the_replay_steps_by_buttons_keys_and_slider() {
    let folder = Folder::new()
        .with("a.grid", "use lagno\nplace B at d3\ntry place B at a1\nprint \"<b>\"\nplay \"c3\"\nplace B at h8");
    folder.run(&["a.grid", "--html", "a.html"]).exits(1);
    let page = serde_json::to_string(&folder.read("a.html")).unwrap().replace('<', "\\u003c");
    folder.write("driver.html", DRIVER.replace("PAGE", &page));

    // Chromium's sandbox cannot start as root.
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
        --disable-sync --user-data-dir=profile --virtual-time-budget=10000 $([ $(id -u) = 0 ] && echo --no-sandbox)";
    let dom = folder.shell(&format!("chromium {flags} --dump-dom \"file://$PWD/driver.html\"")).exits(0).out;
    let log = dom.split("<pre id=\"log\">").nth(1).and_then(|rest| rest.split("</pre>").next()).unwrap();
    let expected = [
        "0 %2F 4|4|use lagno||",
        "1 %2F 4|5|place B at d3|d3|",
        "2 %2F 4|5|try place B at a1|skipped|",
        "0 %2F 4|4|use lagno||",
        "3 %2F 4|6|play %22c3%22|c3|%3Cb%3E",
        "4 %2F 4|6|place B at h8|refused|%3Cb%3E",
        "Play|true|0",
    ];
    assert_eq!(log.lines().collect::<Vec<_>>(), expected);
}
