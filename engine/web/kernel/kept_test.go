package kernel

import (
	"fmt"
	"testing"
	"time"
)

func TestKeptAnswersAreBounded(t *testing.T) {
	var store answerStore
	now := time.Now()
	kept := func(at time.Time, id, email string) bool {
		_, found := store.find(at, id, "browser", email)
		return found
	}
	add := func(id, email string, size int) {
		store.add(now, keptAnswer{Answer: Answer{Size: size}, id: id, browser: "browser", email: email})
	}
	add("old", "a", keptBytes/2)
	for i := range keptCount + 1 {
		add(fmt.Sprint(i), "", 1)
	}
	if kept(now, "0", "") || !kept(now, "1", "") {
		t.Error("the limit on the count must drop the oldest alone")
	}
	if add("large", "", keptBytes); !kept(now, "old", "a") || !kept(now, "large", "") || kept(now, "1", "") {
		t.Error("a stranger must push out only strangers' answers")
	}
	if add("new", "a", keptBytes/2+1); kept(now, "old", "a") || !kept(now, "new", "a") {
		t.Error("the limit on the size must drop the oldest")
	}
	if kept(now.Add(keptFor), "new", "a") {
		t.Error("an answer must expire")
	}
}
