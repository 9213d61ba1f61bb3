/** Reading from and writing to the API, as state of a component. */
import { useEffect, useRef, useState } from "preact/hooks";
import { type Dataset, get, isUnfinished, Outage, type Run } from "./requests";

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
  pollMilliseconds?: number;
  read?: (url: string) => Promise<T>;
}

/** One request is under way at a time, and addresses that a drag has passed by are skipped. */
export function useApi<T>(url: string | null, options: Options<T> = {}): Loaded<T> {
  const { pollWhile, pollMilliseconds = POLL_MILLISECONDS, read = get } = options;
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
          if (pollWhile?.(value)) setTimeout(ask, pollMilliseconds);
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

/** A list of runs, kept up to date until all have ended. */
export const useRuns = (url: string | null) =>
  useApi<Run[]>(url, { pollWhile: (runs) => runs.some(isUnfinished) });

/** The datasets, the newest first. */
export const useDatasets = () =>
  useApi("/datasets", { read: async (url) => (await get<Dataset[]>(url)).sort((a, b) => b.id - a.id) });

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
  return { ...state, act, dismiss: () => setState({ busy: false }) };
}
