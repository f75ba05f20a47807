import type { JournalEntry } from "./types";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

type Listener = { onOpen: () => void; onEntry: (entry: JournalEntry) => void; onClose: () => void };

/** Listens to a workspace's journal, connecting again whenever the socket drops, until the result is called. */
export function listen(workspace: string, listener: Listener): () => void {
  const url = `${window.location.origin.replace(/^http/, "ws")}/ws/workspaces/${encodeURIComponent(workspace)}`;
  let socket: WebSocket;
  let timer: number | undefined;
  let retryMs = FIRST_RETRY_MS;

  function connect() {
    socket = new WebSocket(url);
    socket.onopen = () => {
      retryMs = FIRST_RETRY_MS;
      listener.onOpen();
    };
    socket.onmessage = ({ data }) => listener.onEntry(JSON.parse(data));
    socket.onclose = () => {
      listener.onClose();
      // At a random moment, so that a restarted server is not met by every browser at once.
      timer = window.setTimeout(connect, retryMs * (0.5 + Math.random() / 2));
      retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
    };
  }

  connect();
  return () => {
    window.clearTimeout(timer);
    socket.onclose = null;
    socket.close();
  };
}
