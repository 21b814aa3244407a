package cluster

import (
	"crypto/rand"
	"encoding/json"
	"errors"

	"golang.org/x/crypto/nacl/secretbox"

	"mcpe2e/engine/load"
	"mcpe2e/engine/result"
)

// assignment is one share in the work queue. It holds nothing of the script's.
type assignment struct {
	Job     string `json:"job"`
	Share   int    `json:"share"`
	Version string `json:"version"`
}

// payload is what the object store holds of a job, sealed.
type payload struct {
	Work  json.RawMessage `json:"work"`
	Plans []load.Plan     `json:"plans"`
}

// The orders of a coordinator.
const (
	orderStart = "start"
	orderStop  = "stop"
)

// Task is one share of a load, as a worker's child process receives it.
type Task struct {
	Work json.RawMessage `json:"work"`
	Plan load.Plan       `json:"plan"`
}

// Report is a line that a worker's child process writes: that it is ready, an interval, or its end.
// An empty one says only that the process is alive.
type Report struct {
	Ready    bool           `json:"ready,omitempty"`
	Interval *load.Interval `json:"interval,omitempty"`
	End      *End           `json:"end,omitempty"`
}

// End is the last word on a share.
type End struct {
	// Stop says why it never began, or ended early.
	Stop     *result.Failure  `json:"stop,omitempty"`
	Warnings []result.Warning `json:"warnings,omitempty"`
	Output   []string         `json:"output,omitempty"`
	Servers  []result.Server  `json:"servers,omitempty"`
	// Lost says that the process which ran it died or froze, so its last figures are missing.
	Lost bool `json:"lost,omitempty"`
	// Checked says that a user made an assertion.
	Checked bool `json:"checked,omitempty"`
}

// letter is a Report on its way to the coordinator.
type letter struct {
	Share  int    `json:"share"`
	Worker string `json:"worker"`
	// Key is the worker's in the presence bucket.
	Key string `json:"key"`
	// Number counts the share's letters from 1.
	Number int `json:"number"`
	Report
}

// jobKey seals all that a job stores in JetStream.
type jobKey [32]byte

const nonceLength = 24

func newJobKey() *jobKey {
	key := new(jobKey)
	_, _ = rand.Read(key[:]) // it never fails
	return key
}

func seal[T any](key *jobKey, value T) []byte {
	var nonce [nonceLength]byte
	_, _ = rand.Read(nonce[:])
	return secretbox.Seal(nonce[:], encode(value), &nonce, (*[32]byte)(key))
}

func unseal[T any](key *jobKey, sealed []byte) (value T, err error) {
	if len(sealed) >= nonceLength {
		if plain, ok := secretbox.Open(nil, sealed[nonceLength:], (*[nonceLength]byte)(sealed), (*[32]byte)(key)); ok {
			err = json.Unmarshal(plain, &value)
			return value, err
		}
	}
	return value, errors.New("a message was not sealed with its job's key")
}
