import { useMutation } from "@tanstack/react-query";
import type { Task } from "../generated";
import { call } from "../hub/calls";
import { queries } from "../hub/queries";
import { Action, Outcome } from "../parts/Action";

/** By its key the hub makes one copy, however many people or tabs ask, unless that has failed too. */
async function copy(id: number) {
  const { title, body, channel, assignee, dispatch, key } = (await call("tasks.get", { id })).task;
  return call("tasks.create", { title, body, channel, assignee, dispatch, key: key ?? `task ${id} again` });
}

export function RunAgain({ task }: { task: Task }) {
  const { mutate, data, error, isPending } = useMutation({
    mutationFn: copy,
    onSuccess: () => void queries.invalidateQueries(),
  });
  return (
    <>
      <Action disabled={isPending} onPress={() => mutate(task.id)}>
        Run again
      </Action>
      <Outcome error={error} warnings={data?.warnings}>
        {data && `${data.created ? "It runs again" : "It has been run again already,"} as task ${data.task.id}.`}
      </Outcome>
    </>
  );
}
