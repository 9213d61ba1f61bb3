/** Uploading files, and following a worker's job to its result. */
import { useEffect, useRef, useState } from "preact/hooks";
import { get, isUnfinished, post, type Schemas, send } from "../../api/requests";

const POLL_MILLISECONDS = 150;
type Job = Schemas["JobState"];

/** Sends the files when it is first shown, and discards them when it goes. */
export function useUpload(files: File[]) {
  const [state, setState] = useState<{ share: number; id?: number; error?: string }>({ share: 0 });
  useEffect(() => {
    let wanted = true;
    const announced = post<Schemas["Upload"]>("/uploads", {
      files: files.map(({ name, size }) => ({ name, size })),
    });
    const sent = announced.then(async ({ id, piece_bytes: step }) => {
      const all = new Blob(files);
      for (let start = 0; wanted && start < all.size; start += step) {
        const body = all.slice(start, start + step);
        await send(`/uploads/${id}/pieces/${start / step}`, { method: "PUT", body });
        setState({ share: (start + body.size) / all.size });
      }
      setState({ share: 1, id });
    });
    const ended = sent.catch((error: Error) => setState({ share: 0, error: error.message }));
    return () => {
      wanted = false;
      // A load has already removed its upload, and one that is missed here expires.
      ended
        .then(() => announced)
        .then(({ id }) => send(`/uploads/${id}`, { method: "DELETE" }))
        .catch(() => {});
    };
  }, [files]);
  return state;
}

/** One job at a time: starting another, or leaving, cancels the one under way. The last result stays. */
export function useJob<T>() {
  const [state, setState] = useState<{ busy: boolean; job?: Job; result?: T; error?: string }>({
    busy: false,
  });
  const latest = useRef<object | null>(null);
  useEffect(() => () => void (latest.current = null), []);
  async function start(request: object): Promise<T | undefined> {
    latest.current = request;
    setState(({ result }) => ({ busy: true, result }));
    try {
      let job = await post<Job>("/jobs", { request });
      while (isUnfinished(job) && latest.current === request) {
        setState(({ result }) => ({ busy: true, job, result }));
        await new Promise((wake) => setTimeout(wake, POLL_MILLISECONDS));
        job = await get<Job>(`/jobs/${job.id}`);
      }
      if (latest.current !== request) return void (await post(`/jobs/${job.id}/cancel`));
      if (job.state !== "done") throw new Error(job.error ?? "It was cancelled.");
      setState({ busy: false, result: job.result as T });
      return job.result as T;
    } catch (error) {
      const { message } = error as Error;
      if (latest.current === request) setState(({ result }) => ({ busy: false, result, error: message }));
    }
  }
  return { ...state, start };
}
