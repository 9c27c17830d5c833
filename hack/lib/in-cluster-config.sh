# shellcheck shell=bash
# The part of hack/test-in-cluster.sh that releases a ConfigMap. It uses that script's functions.

# release_page CONTENT [HELM_OPTION...]
release_page() {
  helm upgrade --install page "$ROOT/hack/node/page" --namespace pages --set "content=$1" --timeout 2m "${@:2}"
}

page_condition() {
  kubectl --namespace pages get deployment page --output \
    'jsonpath={.status.conditions[?(@.type=="deployment-controller.io/Canary")].reason}'
}

# Asks each pod of the page that is not being deleted, and prints the answers as "new:1 old:3".
page_contents() {
  local address
  for address in $(kubectl --namespace pages get pods --output json |
    jq --raw-output '.items[] | select(.metadata.deletionTimestamp == null) | .status.podIP // empty'); do
    cluster::probe "http://$address:8080/" --write-out '\n' || true
  done | sort | uniq --count | awk '{ print $2 ":" $1 }' | paste --serial --delimiters ' '
}

# page_is REASON CONTENTS
page_is() { [[ $(page_condition) == "$1" && $(page_contents) == "$2" ]]; }

page_address() { kubectl --namespace pages get service page --output 'jsonpath={.spec.clusterIP}'; }

# Sends 200 requests to the page's Service, and prints each different answer once.
page_answers() {
  cluster::probe "http://$(page_address)/?[1-200]" --write-out '\n' 2>&1 | sort --unique | paste --serial --delimiters ' '
}

count_answers() { sort | uniq --count | sed 's/^ *//' | paste --serial --delimiters ,; }

page_answers_are() { [[ $(page_answers) == "$1" ]]; }

install_the_page() {
  log::status "Installing a page that a ConfigMap holds"
  release_page old --wait
  eventually "the page is served" page_answers_are old
}

abort_a_change_of_content() {
  local during after
  release_page new
  eventually "the new content waits at its gate" page_is AwaitingPromotion "new:1 old:3"
  eventually "the Service serves both" page_answers_are "new old"
  [[ $(kubectl --namespace pages get deployment page --output 'jsonpath={.metadata.generation}') == 1 ]] ||
    log::fatal "the upgrade has changed the Deployment, and not the ConfigMap alone"

  process::start requests "${IN_NETWORK[@]}" curl --silent --noproxy '*' --max-time 5 --no-buffer --rate 50/s \
    --write-out ' %{http_code}\n' "http://$(page_address)/?[1-20000]"
  give abort page --namespace pages
  eventually "the canary's pod is replaced" page_is Aborted old:4
  # The abort is over once kube-proxy too has heard of the deletion of that pod.
  eventually "the Service has let the canary's pod go" page_answers_are old
  during=$(wc --lines <"$LOG_DIR/requests.log")

  kubectl --namespace pages scale deployment/page --replicas=7
  eventually "the new pods have the old content" page_is Aborted old:7
  # The kubelet remounts a pod's volumes when the pod changes, and otherwise only once a minute.
  kubectl --namespace pages annotate pods --all remount=now >/dev/null
  sleep 5
  page_is Aborted old:7 || log::fatal "a running pod has taken the new content: $(page_contents)"
  [[ $(kubectl --namespace pages get configmap page --output 'jsonpath={.data.index\.html}') == new ]] ||
    log::fatal "the ConfigMap no longer has what Helm wrote"

  process::stop requests
  log::status "Answers during the abort: $(head --lines "$during" "$LOG_DIR/requests.log" | count_answers)"
  # The last line may have been cut short.
  after=$(head --lines -1 "$LOG_DIR/requests.log" | tail --lines "+$((during + 1))" | count_answers)
  log::status "Answers after the abort: $after"
  [[ $after =~ ^[0-9]+\ old\ 200$ ]] || log::fatal "every request after the abort must get the old content"
}
