/** Reading from and writing to the API, as state of a component. */
import { useEffect, useRef, useState } from "preact/hooks";
import { get, Outage } from "./requests";

const POLL_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 2000;

export interface Loaded<T> {
  /** The latest answer. It stays while the next is on its way, so that the page does not flicker. */
  value?: T;
  error?: string;
  /** Whether the value or error belongs to the address asked for now. */
  fresh: boolean;
  reload: () => void;
}

interface Options<T> {
  /** Ask again for as long as this holds. */
  pollWhile?: (value: T) => boolean;
  read?: (url: string) => Promise<T>;
}

/** One request is under way at a time, and addresses that a drag has passed by are skipped. */
export function useApi<T>(url: string | null, { pollWhile, read = get }: Options<T> = {}): Loaded<T> {
  const [answer, setAnswer] = useState<{ url?: string; value?: T; error?: string }>({});
  const [round, setRound] = useState(0);
  const line = useRef(Promise.resolve());
  useEffect(() => {
    if (url === null) return;
    let wanted = true;
    const ask = () => {
      line.current = line.current.then(async () => {
        if (!wanted) return;
        try {
          const value = await read(url);
          setAnswer({ url, value });
          if (pollWhile?.(value)) setTimeout(ask, POLL_MILLISECONDS);
        } catch (error) {
          setAnswer({ url, error: (error as Error).message });
          if (error instanceof Outage) setTimeout(ask, RETRY_MILLISECONDS);
        }
      });
    };
    ask();
    return () => void (wanted = false);
  }, [url, round]);
  const reload = () => setRound((count) => count + 1);
  return url === null ? { fresh: false, reload } : { ...answer, fresh: answer.url === url, reload };
}

/** Run a change, holding whether it is under way and why it was refused. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const act = async (work: () => Promise<unknown>) => {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: (error as Error).message });
    }
  };
  return { ...state, act };
}
