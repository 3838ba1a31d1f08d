"""Audio and video play in the task page, and can be wound forward."""

import wave

import pytest

from tests.support.annotator import AnnotatorPage

RECORD_A_CLIP = """async () => {
    const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
    const recorder = new MediaRecorder(canvas.captureStream(), {mimeType: "video/webm"});
    const drawing = setInterval(() => pen.fillRect(Math.random() * 99, 0, 9, 9), 20);
    const recorded = new Promise((done) => (recorder.ondataavailable = done));
    recorder.onstart = () => setTimeout(() => recorder.stop(), 500);
    recorder.start();
    const {data} = await recorded;
    clearInterval(drawing);
    return [...new Uint8Array(await data.arrayBuffer())];
}"""
WIND_AND_PLAY = """async (player, start) => {
    player.muted = true;
    await player.play();
    player.currentTime = start;
    await new Promise((done) => (player.onseeked = done));
    return player.currentTime;
}"""


@pytest.mark.parametrize(
    ("kind", "name", "start"), [("audio", "a.wav", 50), ("video", "v.webm", 0)]
)
def test_a_recording_plays_from_any_point(site, new_page, tmp_path, kind, name, start):
    page = new_page(390, 800)
    if kind == "video":
        (tmp_path / name).write_bytes(bytes(page.evaluate(RECORD_A_CLIP)))
    else:
        with wave.open(str(tmp_path / name), "wb") as minute:
            minute.setparams((1, 2, 16_000, 0, "NONE", ""))
            minute.writeframes(bytes(2 * 16_000 * 60))
    (tmp_path / "t.csv").write_text(f"item,system,output,{kind}\n1,A,A caption,{name}\n")
    (tmp_path / "c.yaml").write_text(f"name: {kind}\nprotocol: rating\ndata: t.csv\n")
    AnnotatorPage(page, site.create(tmp_path / "c.yaml")["annotators"][0]["url"])
    assert page.locator(kind).evaluate(WIND_AND_PLAY, start) >= start
    assert page.locator(kind).bounding_box()["width"] <= 390
