"""jupyter_kernel_test's checks of the installed kernel, and further ones over the same client."""

import subprocess
import sys
import time
import unittest
from pathlib import Path
from unittest import mock

import jupyter_kernel_test

TIMEOUT = 60


class Standard(jupyter_kernel_test.KernelTests):
    kernel_name = "gopherscope"
    language_name = "go"
    file_extension = ".go"
    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    completion_samples = ({"text": "strings.TrimSp", "matches": {"TrimSpace"}},)
    complete_code_samples = ("1", "x := 1", "func f() {\n}", "%who", "!ls (")
    incomplete_code_samples = ("func f() {", "s := `a", "1 +", "%time for {")
    invalid_code_samples = ("var = 1", "1 2")
    code_generate_error = 'panic("boom")'
    code_execute_result = ({"code": "1 + 2 + 3", "result": "6"}, {"code": "[]int{1, 2}[1]", "result": "2"})
    code_display_data = (
        {"code": 'Display(display.HTML("<b>a</b>"));', "mime": "text/html"},
        {"code": "Display(display.Image(image.NewGray(image.Rect(0, 0, 1, 1))));", "mime": "image/png"},
    )
    code_history_pattern = "1 + 2*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "strings.ToUpper"

    def execute_helper(self, *args, **options):
        """Wait longer than the tenth of a second that the base class gives each message, which a busy machine misses."""
        channel = self.kc.iopub_channel
        get = channel.get_msg
        with mock.patch.object(channel, "get_msg", lambda timeout: get(timeout=TIMEOUT)):
            return super().execute_helper(*args, **options)

    def run_cell(self, code):
        messages = []
        reply = self.kc.execute_interactive(code, output_hook=messages.append, timeout=TIMEOUT)
        self.assertEqual(reply["content"]["status"], "ok", reply["content"])
        return messages

    def completions(self, marked):
        """Return the texts that accepting each match gives. The cursor is at the bar."""
        code, cursor = marked.replace("|", ""), marked.index("|")
        reply = self.kc.complete(code, cursor, reply=True, timeout=TIMEOUT)["content"]
        return [code[: reply["cursor_start"]] + m + code[reply["cursor_end"] :] for m in reply["matches"]]

    def test_completion_of_every_kind(self):
        Path("scans µ/chest").mkdir(parents=True, exist_ok=True)
        Path('scans µ/a "b".nii').touch()
        self.run_cell("type Probe struct{ Depth int }\nmyProbe := Probe{}\nmyArray := gpu.Zeros(gpu.Uint8, 1)")
        for typed, wanted in {
            "levelse|": "levelset",
            "myPro|": "myProbe",
            "myProbe.De|": "myProbe.Depth",
            "myArray.Sum().It|": "myArray.Sum().Item",
            "levelset.Options{Clas|}": "levelset.Options{Classes",
            'volume.Read("sca|")': 'volume.Read("scans µ/")',
            'volume.Read("scans µ/c|': 'volume.Read("scans µ/chest/',
            'x := "scans µ/a|"': r'x := "scans µ/a \"b\".nii"',
            "%cd scans µ/|": "%cd scans µ/chest/",
            "!ls sc|": "!ls scans µ/",
            "%timei|": "%timeit",
            "%who\n%time myArray.Su|": "%who\n%time myArray.Sum",
        }.items():
            with self.subTest(typed):
                got = self.completions(typed)
                self.assertTrue(any(text.startswith(wanted) for text in got), got)

    def test_help(self):
        self.run_cell("// Twice doubles n.\nfunc Twice(n int) int { return 2 * n }")
        for code, parts in {
            "volume.Read(": ("Read(path string)", "\n\nRead "),
            "Twice": ("Twice(n int) int", "doubles n"),
            "%timeit": ("%timeit [STATEMENT]",),
        }.items():
            reply = self.kc.inspect(code, reply=True, timeout=TIMEOUT)["content"]
            for part in parts:
                self.assertIn(part, reply["data"].get("text/plain", ""))

    def test_progress_is_one_updating_output(self):
        messages = self.run_cell(
            "ct, _ := phantom.Chest(phantom.ChestOptions{Size: 48})\n"
            "for range 3 { levelset.Segment(ctx, ct, levelset.Options{}); time.Sleep(200 * time.Millisecond) }"
        )
        shown = [m for m in messages if m["msg_type"].endswith("display_data")]
        self.assertEqual([m["msg_type"] for m in shown[:2]], ["display_data", "update_display_data"])
        self.assertEqual(sum(m["msg_type"] == "display_data" for m in shown), 1)
        self.assertEqual(len({m["content"]["transient"]["display_id"] for m in shown}), 1)
        self.assertIn("<progress", shown[-1]["content"]["data"]["text/html"])

    def test_a_widget_calls_its_function(self):
        messages = self.run_cell(
            'squared := 0\nshow.Controls(func(n int) int { squared = n * n; return 100 / n }, show.Slider("n", 0, 9, 2))'
        )
        opened = [m["content"] for m in messages if m["msg_type"] == "comm_open"]
        (slider,) = (c["comm_id"] for c in opened if c["data"]["state"]["_model_name"] == "IntSliderModel")
        for value, wanted in ((0, "divide by zero"), (70, "11")):  # the second is brought within the range
            data = {"method": "update", "state": {"value": value}, "buffer_paths": []}
            self.kc.shell_channel.send(self.kc.session.msg("comm_msg", {"comm_id": slider, "data": data}))
            while True:
                message = self.kc.get_iopub_msg(timeout=TIMEOUT)
                if message["msg_type"] == "update_display_data" and wanted in message["content"]["data"]["text/plain"]:
                    break
        self.run_cell("if squared != 81 { panic(squared) }")
        self.run_cell("%reset")
        self.assertEqual(self.kc.comm_info(reply=True, timeout=TIMEOUT)["content"]["comms"], {})

    def test_bad_messages_are_dropped(self):
        self.run_cell("kept := 42")
        socket = self.kc.shell_channel.socket
        session = self.kc.session
        socket.send_multipart([b"no delimiter"])
        socket.send_multipart([b"<IDS|MSG>", b"too few"])
        parts = [b"not JSON"] * 4
        socket.send_multipart([b"<IDS|MSG>", session.sign(parts), *parts])
        session.send(socket, "execute_request", {"code": "kept = 0 //" + " " * (65 << 20)})
        session.send(socket, "execute_request", {"code": 7})
        self.assertEqual(self.kc.get_shell_msg(timeout=TIMEOUT)["content"]["status"], "error")
        results = [m["content"]["data"] for m in self.run_cell("kept") if m["msg_type"] == "execute_result"]
        self.assertEqual(results, [{"text/plain": "42"}])

    def test_input_works_after_a_cell_closes_it(self):
        self.run_cell("os.Stdin.Close();")
        self.kc.execute("var n int; fmt.Scan(&n);", allow_stdin=True)
        self.kc.get_stdin_msg(timeout=TIMEOUT)
        self.kc.input("42")
        self.kc.get_shell_msg(timeout=TIMEOUT)
        self.run_cell("if n != 42 { panic(n) }")

    def test_stalled_client_holds_up_nobody(self):
        stalled = self.km.connect_iopub()
        self.addCleanup(stalled.close, linger=0)
        stalled.rcvhwm = 1
        stalled.subscribe(b"")
        self.assertTrue(stalled.poll(TIMEOUT * 1000))  # its welcome, which it never reads
        messages = self.run_cell('for range 1500 { Display(display.MakeData("text/plain", strings.Repeat("x", 30000))) }')
        self.assertEqual(sum(m["msg_type"] == "display_data" for m in messages), 1500)

    def test_interrupt_ends_a_command_and_a_read(self):
        for code in ("!touch started; sleep 1000", "var s string; fmt.Scanln(&s); select {}"):
            sent = self.kc.execute(code, allow_stdin=True)
            if code.startswith("!"):
                wait_for(Path("started").exists)
            else:
                self.kc.get_stdin_msg(timeout=TIMEOUT)
            self.km.interrupt_kernel()
            reply = self.kc.get_shell_msg(timeout=TIMEOUT)
            self.assertEqual((reply["parent_header"]["msg_id"], reply["content"]["ename"]), (sent, "interrupted"))
        self.run_cell("1")


class Orphan(unittest.TestCase):
    def test_kernel_ends_with_its_server(self):
        server = (
            "import os, jupyter_client.manager as m\n"
            "km, kc = m.start_new_kernel(kernel_name='gopherscope')\n"
            "os._exit(0)"
        )
        # The kernel inherits the pipe, so reading it ends only when the kernel has.
        subprocess.run([sys.executable, "-c", server], check=True, stdout=subprocess.PIPE, timeout=TIMEOUT)


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


if __name__ == "__main__":
    unittest.main()
