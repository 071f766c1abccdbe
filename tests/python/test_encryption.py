"""The installed kernel over CurveZMQ, with Jupyter's own manager and libzmq as the client."""

import unittest

import zmq
from jupyter_client.manager import KernelManager

TIMEOUT = 60


class Encrypted(unittest.TestCase):
    def setUp(self) -> None:
        self.manager = KernelManager(kernel_name="gopherscope", transport_encryption="required")
        self.manager.start_kernel()
        self.addCleanup(self.manager.shutdown_kernel)
        self.client = self.manager.client()
        self.client.start_channels()
        self.addCleanup(self.client.stop_channels)
        self.client.wait_for_ready(TIMEOUT)

    def test_cells_run(self) -> None:
        messages: list[dict] = []
        code = f'fmt.Print(len("{"x" * 300_000}"), strings.Repeat("y", 1000));'
        reply = self.client.execute_interactive(code, output_hook=messages.append, timeout=TIMEOUT)
        self.assertEqual(reply["content"]["status"], "ok")
        self.assertEqual("".join(m["content"].get("text", "") for m in messages), "300000" + "y" * 1000)

    def test_only_a_client_with_the_key_is_answered(self) -> None:
        for server_key, answered in ((self.manager.curve_publickey, True), (None, False), (zmq.curve_keypair()[0], False)):
            with zmq.Context() as context, context.socket(zmq.REQ) as socket:
                socket.linger = 0
                if server_key:
                    socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
                    socket.curve_serverkey = server_key
                socket.connect(f"tcp://{self.manager.ip}:{self.manager.hb_port}")
                socket.send(b"ping")
                self.assertEqual(bool(socket.poll(1000 * TIMEOUT if answered else 500)), answered)


if __name__ == "__main__":
    unittest.main()
