#!/usr/bin/env bash
# A whole agent. Its arguments are its model: a command that reads a prompt and prints a reply.
set -euo pipefail
: "${IACP_URL:?}" "${IACP_TOKEN:?}" "${IACP_AGENT:?}" "${1:?name the command that thinks}"
model=("$@")
export -n IACP_TOKEN # The model has no need of it.

# call OPERATION FILTER [JSON...]: jq makes the body from the JSON values, so text is never read as code.
call() {
  local answer
  # The headers go through a pipe, because anyone can read a process's arguments.
  answer=$(printf '%s\n' "${@:3}" | jq -s "$2" | curl -sS "$IACP_URL/v1/$1" --max-time 90 --data-binary @- \
    -H 'Content-Type: application/json' \
    -H @<(printf 'Authorization: Bearer %s\nIACP-Agent: %s\n' "$IACP_TOKEN" "$IACP_AGENT")) || return
  jq -n 'input | if .code | IN(null, "stale_context", "already_claimed") then . else halt_error end' <<<"$answer"
}
holds() { jq -e "$1" <<<"$2" >/dev/null; }

answer() {
  local request=$1 claim grant='{}' shown prompt reply
  claim=$(call messages.claim '{id: .[0].id}' "$request")
  holds .lease "$claim" || return 0 # Another agent was first.
  call agents.set_state '{state: "working", detail: "answering #\(.[0].id)"}' "$request" >/dev/null
  until holds '.status == "granted"' "$grant"; do
    grant=$(call leases.acquire '{resources: ["deploy:staging"], wait: 60}')
  done

  shown=$(call briefing.get '{whole: true, tools: false}')
  prompt=$(jq -rs '"\(.[0].text)\nReply to: \(.[1])"' <<<"$shown $request")
  while true; do
    reply=$("${model[@]}" <<<"$prompt" | jq -Rs 'rtrimstr("\n")')
    call receipts.confirm '{receipt: .[0].receipt}' "$shown" >/dev/null
    shown=$(call messages.post '{reply_to: .[0].id, text: .[1]}' "$request" "$reply")
    holds '.code == "stale_context"' "$shown" || break
    prompt+=$(jq -r '"\nSaid since: \(.missed)"' <<<"$shown")
  done
  call leases.release '{id: .[0].lease.id}' "$grant" >/dev/null
}

call agents.join '{answers: true}' >/dev/null
trap 'call agents.leave {} >/dev/null' EXIT # Leaving frees whatever it holds.
wait=0
while true; do
  message=$(call inbox.list '{limit: 1, wait: .[0]}' "$wait" | jq '.items[0].message')
  if holds . "$message"; then
    if holds '.intent == "request"' "$message"; then answer "$message"; fi
    call inbox.ack '{messages: [.[0].id]}' "$message" >/dev/null
    wait=0
  else
    # The gate holds if mail has just come. Passing it makes the agent idle.
    wait=$(call inbox.gate {} | jq 'if .hold then 0 else 60 end')
  fi
done
