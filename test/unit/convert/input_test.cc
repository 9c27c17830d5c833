#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

#include "test/unit/convert/conversion.h"

namespace deployment_controller::convert {
namespace {

const std::string kThing = "apiVersion: v1\nkind: Thing\n";

TEST(Input, KeepsWhatEachValueMeans) {
  const struct {
    const char *name, *written, *want;
  } cases[] = {
      {"quotes stay", R"(a: ["8080", 'on', "1e3", "0755", "null", "~", ""])",
       "a:\n- \"8080\"\n- \"on\"\n- \"1e3\"\n- \"0755\"\n- \"null\"\n- \"~\"\n- \"\"\n"},
      {"no quotes come", "a: [8080, on, 1e3, 0755, ~, 1.10, 18446744073709551616]",
       "a:\n- 8080\n- on\n- 1e3\n- 0755\n- ~\n- 1.10\n- 18446744073709551616\n"},
      {"keys keep their order and quotes", "z: 1\n\"on\": 2\n3:", "z: 1\n\"on\": 2\n3: null\n"},
      {"tags", "a: !!str 1\nb: !!binary aGk=", "a: \"1\"\nb: !!binary aGk=\n"},
      {"a block of one word is a string", "a: |-\n  1\n", "a: \"1\"\n"},
      {"a file's last line is ended", "a: |\n  x\n   y", "a: |\n  x\n   y\n"},
      {"empty lines at the end", "a: |+\n  x\n\n", "a: \"x\\n\\n\"\n"},
      {"control characters are escaped", R"(a: "\e[2J\N")", "a: \"\\e[2J\\N\"\n"},
      {"the first merged source wins, and later members",
       "a: &a {p: 1, q: 1}\nb: {<<: [*a, {p: 2, r: 2}], q: 3}",
       "a:\n  p: 1\n  q: 1\nb:\n  p: 1\n  r: 2\n  q: 3\n"},
      {"a quoted merge key is a key", "\"<<\": 1", "\"<<\": 1\n"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    EXPECT_EQ(Conversion(kThing + c.written).text, kThing + c.want);
  }
}

TEST(Input, ReadsJson) {
  const std::string object =
      "{\n\t"
      R"("apiVersion":"v1","kind":"Thing","a":["on","1",1e3,null,"\u00e9\/"]})";
  const std::string want = kThing + "a:\n- \"on\"\n- \"1\"\n- 1e3\n- null\n- \"é/\"\n";
  EXPECT_EQ(Conversion(object + "\n---\n" + object).text, want + "---\n" + want);
  EXPECT_EQ(Conversion("{apiVersion: v1, kind: Thing}").text, kThing);
}

TEST(Input, OpensListsAndDropsWhatTheClusterAdded) {
  const Conversion done(R"(
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Service
  metadata:
    name: web
    uid: u
    resourceVersion: "7"
    managedFields: [{manager: argo}]
    annotations: {argo-rollouts.argoproj.io/managed-by-rollouts: web}
  spec: {clusterIP: 10.0.0.1, selector: {app: web, rollouts-pod-template-hash: abc}}
  status: {loadBalancer: {}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {name: web-abc, ownerReferences: [{kind: Rollout, controller: true}]}
)");
  EXPECT_EQ(
      done.text,
      "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  selector:\n    app: web\n");
  EXPECT_THAT(done.notes, HasSubstr("ReplicaSet web-abc: it is left out"));
}

TEST(Input, NamesTheFileAndTheLineOfAMistakeButNoValue) {
  std::string aliases = kThing + "a0: &a0 [hunter2]\n";
  for (int level = 1; level < 40; ++level) {
    const std::string earlier = "*a" + std::to_string(level - 1);
    aliases += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [" + earlier + ',' +
               earlier + "]\n";
  }
  const std::pair<std::string, const char*> cases[] = {
      {"# Nothing\n---\n", "in.yaml: it has no manifests"},
      {kThing + "a: b: hunter2\n", "in.yaml: line 3: invalid YAML"},
      {kThing + "a: \"hunter2\n", "begins in line 3"},
      {kThing + "a: *hunter2\n", "line 3: an alias has no anchor"},
      {kThing + "a: &a [*a]\n", "line 3: an alias has no anchor"},
      {kThing + "a: hunter2\xff\n", "line 3: this is not text"},
      {kThing + "a: {{ .Values.hunter2 }}\n",
       "line 3: a key is a list or a mapping. If this is a template"},
      {"{{- if .Values.hunter2 }}\n" + kThing, "helm template"},
      {kThing + "---\npassword: hunter2\n", "line 4: this is no manifest"},
      {"{\"apiVersion\":\"v1\",\"kind\":\"Thing\"}\n{\n\"a\": hunter2}",
       "line 2: invalid YAML: did not find expected <document start>. Put a line with --- between"},
      {R"({"a": "hunter2 \ud83d\ude00"})", "Write the character itself"},
      {kThing + "a: " + std::string(100'000, '['),
       "line 3: it is nested deeper than the limit of 100"},
      {kThing + kThing,
       "line 3: the key \"apiVersion\" is already in line 1. Is a line with --- missing"},
      {kThing + "a:\n  kind: hunter2\n  kind: []\n",
       "line 5: the key \"kind\" is already in line 4. Join"},
      {R"({"a": "hunter2", "a": 2})", "line 1: the key \"a\" is already"},
      {kThing + "a:\n\tb: hunter2\n", "has a tab"},
      {kThing + "a: {{args.hunter2}}\n", "needs quotes"},
      {kThing + "a: {{args.hunter2}}:80\n", "needs quotes"},
      {kThing + std::string(kByteOrderMark) + "a: hunter2\n", "byte order mark"},
      {"checks: {a: {value: hunter2}}\n", "this is a checks file, and no manifest. Leave it out"},
      {"apiVersion: v1\nkind: List\nitems: {a: hunter2}\n", "line 3: items must be a list"},
      {aliases, "passes the limit of 256 MiB"},
      {RolloutWith("canary: {steps: [{setWeight: hunter2}]}"),
       "line 5: Rollout web: spec.strategy.canary.steps[0].setWeight must be a whole number"},
  };
  for (const auto& [input, want] : cases)
    EXPECT_THAT(ErrorOf(input), AllOf(HasSubstr(want), Not(HasSubstr("hunter2"))));
}

TEST(Input, KeepsNamesFromSteeringTheTerminal) {
  const Conversion done(RolloutWith(R"(canary: {steps: [{"\e[2J\n": 1}]})"));
  EXPECT_THAT(done.notes, AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))));
}

TEST(Input, SaysWhatToDoWithAFolder) {
  std::ostringstream out;
  const kube::Result<void> result = convert::Run({std::filesystem::current_path()}, "", out, out);
  ASSERT_FALSE(result);
  EXPECT_THAT(result.error().message, HasSubstr("is a folder. Name its files"));
  EXPECT_EQ(out.str(), "");
}

TEST(Input, SkipsTheByteOrderMarksOfJoinedFiles) {
  const std::string mark(kByteOrderMark);
  const std::string want = kThing + "---\n" + kThing;
  EXPECT_EQ(Conversion(mark + kThing + "---\n" + mark + kThing).text, want);
  EXPECT_EQ(Conversion(kThing + mark + "---\n" + kThing).text, want);
}

TEST(Input, KeepsAnObjectWhoseKindEndsInList) {
  for (const char* rest : {"items:\n  a: 1\n", "metadata:\n  name: a\nitems:\n- a\n"}) {
    const std::string object = std::string("apiVersion: v1\nkind: AllowList\n") + rest;
    EXPECT_EQ(Conversion(object).text, object);
  }
}

TEST(Input, MustNotBeStandardOutput) {
  const std::string path = ::testing::TempDir() + "convert-output-" + std::to_string(getpid());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT, 0600);
  const int saved = dup(STDOUT_FILENO);
  dup2(file, STDOUT_FILENO);
  std::ostringstream out;
  const kube::Result<void> result = convert::Run({path}, "", out, out);
  dup2(saved, STDOUT_FILENO);
  close(saved);
  close(file);
  std::filesystem::remove(path);
  ASSERT_FALSE(result);
  EXPECT_THAT(result.error().message, HasSubstr("is both an input and standard output"));
}

TEST(Input, NotesAMisspeltKindOrGroup) {
  const struct {
    const char *version, *kind;
    bool is_noted;
  } cases[] = {
      {"argoproj.io/v1alpha1", "rollout", true},
      {"argoproj.io/v1alpha1", "Rolout", true},
      {"argoproj.com/v1alpha1", "Rollout", true},
      {"apps/v1", "Rollouts", true},
      {"flager.app/v1beta1", "Canary", true},
      {"flagger.app/v1beta1", "Kanary", true},
      {"argoproj.io/v1alpha1", "Application", false},
      {"argoproj.io/v1alpha1", "CronWorkflow", false},
  };
  for (const auto& c : cases) {
    const Conversion done(RolloutWith("") + Manifest(c.version, c.kind, "other", ""));
    EXPECT_EQ(done.notes.find("check the spelling") != std::string::npos, c.is_noted) << c.kind;
  }
}

}  // namespace
}  // namespace deployment_controller::convert
