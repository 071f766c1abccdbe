// The extension for JupyterLab 4 and Notebook 7. It is a container of module federation, written out, so it needs no build.
//
// It gives the scripts in a notebook's outputs one function, gopherscopeLink(element), which returns the way from that
// element to its kernel and its cell, or undefined. An element with the attribute data-gopherscope-listens gets the event
// gopherscope-message for each message on a comm, and gopherscope-kernel when the kernel has gone or another has come.
(() => {
  const controlsType = "application/vnd.gopherscope.controls+json";
  const viewerTarget = "gopherscope.viewer";
  const widgetManager = "@jupyter-widgets/jupyterlab-manager:plugin";
  let shared;

  async function load(name) {
    const [provider] = Object.values(shared[name]);
    return (await provider.get())();
  }

  /** What one open notebook has of its kernel. */
  class Connection {
    constructor(panel, KernelMessage, hasWidgets) {
      Object.assign(this, { panel, KernelMessage, hasWidgets, viewerComm: undefined, shown: new Set() });
      const session = panel.sessionContext;
      session.kernelChanged.connect(() => this.renew());
      session.statusChanged.connect((_, status) => /restarting|dead/.test(status) && this.renew());
      session.iopubMessage.connect((_, message) => this.receive(message));
      this.renew();
    }

    get kernel() {
      return this.panel.sessionContext.session?.kernel;
    }

    renew() {
      this.viewerComm = undefined;
      // With nobody to take a widget's comm, JupyterLab would close it.
      if (!this.hasWidgets) this.kernel?.registerCommTarget("jupyter.widget", () => {});
      this.tell("gopherscope-kernel");
    }

    tell(type, detail) {
      for (const element of this.panel.node.querySelectorAll("[data-gopherscope-listens]")) {
        element.dispatchEvent(new CustomEvent(type, { detail }));
      }
    }

    receive({ header, content, buffers }) {
      const id = content.metadata?.gopherscope?.output;
      if (header.msg_type === "comm_msg") {
        this.tell("gopherscope-message", { comm: content.comm_id, data: content.data, buffers, own: content.comm_id === this.viewerComm });
      } else if (header.msg_type === "comm_close" && content.comm_id === this.viewerComm) {
        this.viewerComm = undefined;
      } else if (header.msg_type === "display_data" && id) {
        this.shown.add(id);
      } else if (header.msg_type === "update_display_data" && id && !this.shown.has(id)) {
        this.update(id, content);
      }
    }

    /** Replaces an output from before this page was loaded. JupyterLab knows only those that it has seen made. */
    update(id, { data, metadata }) {
      for (const { outputs } of this.panel.model.cells) {
        for (let i = 0; i < (outputs?.length ?? 0); i++) {
          if (outputs.get(i).metadata.gopherscope?.output === id) outputs.set(i, { output_type: "display_data", data, metadata });
        }
      }
    }

    /** Sends a message, and returns the kernel's first answer on the same comm, or undefined. */
    async send(msgType, content) {
      const kernel = this.kernel;
      if (!kernel || kernel.status === "dead") return undefined;
      const message = this.KernelMessage.createMessage({ msgType, channel: "shell", session: kernel.clientId, content });
      let answer;
      try {
        const future = kernel.sendShellMessage(message, false, true);
        future.onIOPub = ({ header, content: { comm_id, data }, buffers }) => {
          // A viewer's answer names its request, since news of a redraw may come in between.
          if (header.msg_type === "comm_msg" && comm_id === content.comm_id && !data.news) answer ??= { data, buffers };
        };
        await future.done;
      } catch {
        // The kernel has gone meanwhile, and no answer says so.
      }
      return answer;
    }

    ask(data) {
      if (!this.viewerComm) {
        this.viewerComm = `viewer-${crypto.getRandomValues(new BigUint64Array(1))[0]}`;
        this.send("comm_open", { comm_id: this.viewerComm, target_name: viewerTarget, data: {} });
      }
      return this.send("comm_msg", { comm_id: this.viewerComm, data });
    }
  }

  /** Returns the place of the %marks line with a name in a cell's text, and what it holds. */
  function findMarks(source, name) {
    for (const match of source.matchAll(/^[ \t]*%marks[ \t]+(\S+)(.*)\n?/gm)) {
      if (match[1] === name) return { from: match.index, to: match.index + match[0].length, text: match[2].trim() };
    }
    return { from: 0, to: 0, text: "" };
  }

  function link(connection, cell, element) {
    const source = cell.model.sharedModel;
    return {
      ask: (data) => connection.ask(data),
      send: (comm, data) => connection.send("comm_msg", { comm_id: comm, data }),
      readMarks: (name) => findMarks(source.getSource(), name).text,
      writeMarks(name, text) {
        const old = findMarks(source.getSource(), name);
        if (old.text === text) return;
        const { top } = element.getBoundingClientRect();
        source.updateSource(old.from, old.to, text && `%marks ${name} ${text}\n`);
        // The cell may have gained a line, and the picture must stay under the pointer.
        element.closest(".jp-WindowedPanel-outer")?.scrollBy(0, element.getBoundingClientRect().top - top);
      },
    };
  }

  /** Offers an output's new settings to the viewer that it has, and returns whether that took them. Replacing it would end a drag. */
  function offer(node, model) {
    const host = node.querySelector(".gopherscope-planes");
    if (!model.trusted || !host?.shadowRoot) return false;
    const { content } = Object.assign(document.createElement("template"), { innerHTML: model.data["text/html"] });
    const script = document.createElement("script");
    script.text = content.querySelector(".gopherscope-planes > script")?.text ?? "";
    const offered = { taken: false };
    Object.assign(host, { offered }).appendChild(script).remove();
    host.offered = undefined;
    return offered.taken;
  }

  async function plugin() {
    const [{ INotebookTracker }, { IRenderMimeRegistry, htmlRendererFactory }, { KernelMessage }] = await Promise.all(
      ["notebook", "rendermime", "services"].map((name) => load(`@jupyterlab/${name}`)),
    );
    const activate = (app, notebooks, renderers) => {
      // The controls' own HTML comes before ipywidgets' view of them, which is an error once the kernel has gone.
      const factory = {
        safe: false,
        mimeTypes: [controlsType],
        createRenderer(options) {
          const renderer = htmlRendererFactory.createRenderer({ ...options, mimeType: "text/html" });
          const render = renderer.renderModel.bind(renderer);
          renderer.renderModel = (model) => (offer(renderer.node, model) ? Promise.resolve() : render(model));
          return renderer;
        },
      };
      const beforeWidgets = -20;
      renderers.addFactory(factory, beforeWidgets);
      const connections = new WeakMap();
      const connect = (panel) => {
        panel.content.rendermime.addFactory(factory, beforeWidgets);
        connections.set(panel, new Connection(panel, KernelMessage, app.hasPlugin(widgetManager)));
      };
      notebooks.forEach(connect);
      notebooks.widgetAdded.connect((_, panel) => connect(panel));
      globalThis.gopherscopeLink = (element) => {
        const panel = notebooks.find(({ node }) => node.contains(element));
        const cell = panel?.content.widgets.find(({ node }) => node.contains(element));
        return cell && link(connections.get(panel), cell, element);
      };
    };
    return { id: "gopherscope:link", autoStart: true, requires: [INotebookTracker, IRenderMimeRegistry], activate };
  }

  globalThis._JUPYTERLAB ??= {};
  globalThis._JUPYTERLAB.gopherscope = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const made = await plugin();
      return () => ({ __esModule: true, default: made });
    },
  };
})();
