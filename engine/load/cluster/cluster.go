// Package cluster runs the shares of a load on workers, over NATS JetStream. It knows nothing of
// scripts: a job is bytes that a worker hands to a child process.
//
// JetStream does the distributed work. A work queue hands out shares, an object store holds jobs,
// keys with expiry say who is present, and a stream carries results and orders. Jobs and results
// are sealed with a key that only ever travels sealed, and never through a stream.
package cluster

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"mcpe2e/engine/result"
)

// TokenVariable holds the token for joining. It is no flag, since others can read a command line.
const TokenVariable = "MCPE2E_NATS_TOKEN"

// The names of what mcpe2e keeps in JetStream.
const (
	queueStream    = "MCPE2E_SHARES"
	queueSubject   = "mcpe2e.shares"
	queueConsumer  = "workers"
	jobStream      = "MCPE2E_JOBS"
	presenceBucket = "MCPE2E_PRESENCE"
	payloadBucket  = "MCPE2E_PAYLOADS"
)

const (
	// Heartbeat is how often a worker, its child or a coordinator says that it is alive.
	Heartbeat = 500 * time.Millisecond
	// Silence is how long a worker or a coordinator may go unheard, a broker's restart included.
	Silence = 7 * time.Second
	// patience bounds one request to the broker.
	patience = 1500 * time.Millisecond
	// retention is how long what a killed coordinator left behind is kept.
	retention = 24 * time.Hour
)

func resultsSubject(job string) string { return "mcpe2e.jobs." + job + ".results" }
func ordersSubject(job string) string  { return "mcpe2e.jobs." + job + ".orders" }
func keySubject(job string) string     { return "mcpe2e.keys." + job }

// Access says how to reach and join a NATS server.
type Access struct {
	URL string
	// Token reaches a child process through TokenVariable.
	Token string `json:"-"`
	// Credentials, CA, Cert and Key are files.
	Credentials, CA, Cert, Key string
	// ServerName is what the server's certificate must name, where that is not the host of URL.
	ServerName string

	inProcess nats.InProcessConnProvider
}

// Flags gives the flags by which a child process joins in the same way. The URL and the token are not among them.
func (a Access) Flags() []string {
	return []string{"--nats-creds=" + a.Credentials, "--nats-ca=" + a.CA, "--nats-server-name=" + a.ServerName, "--nats-cert=" + a.Cert, "--nats-key=" + a.Key}
}

// WithToken returns the Access with the token of the environment, and masks that and the passwords in its URL.
func (a Access) WithToken(masker *result.Masker) Access {
	a.Token = os.Getenv(TokenVariable)
	masker.Add(a.Token)
	for address := range strings.SplitSeq(a.URL, ",") {
		if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
			password, has := parsed.User.Password()
			if !has {
				password = parsed.User.Username() // a token
			}
			masker.Add(password)
		}
	}
	return a
}

// broker is a connection, which comes back by itself after a restart.
type broker struct {
	conn *nats.Conn
	js   jetstream.JetStream
}

// errUnreachable marks a failure to connect that waiting may mend.
var errUnreachable = errors.New("no NATS server answers")

func connect(access Access, name string) (*broker, error) {
	if access.Token == "" && access.Credentials == "" && access.Cert == "" && !strings.Contains(access.URL, "@") {
		return nil, result.Failf(result.KindConfig, "workers run what they are sent, so joining needs a token or credentials").
			WithHint("set " + TokenVariable + ", or give --nats-creds")
	}
	options := []nats.Option{
		nats.Name(name), nats.MaxReconnects(-1), nats.ReconnectWait(200 * time.Millisecond), nats.ReconnectJitter(100*time.Millisecond, 100*time.Millisecond),
		// Whatever is unacknowledged is sent again anyway, and a stale heartbeat would mislead.
		nats.ReconnectBufSize(-1), nats.IgnoreAuthErrorAbort(), nats.PingInterval(2 * time.Second),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // each request reports its own
	}
	address := access.URL
	if access.inProcess != nil {
		// Nothing is dialled, but a tls:// address would hold the server's certificate to that name.
		address, options = "", append(options, nats.InProcessServer(access.inProcess))
	}
	for _, setting := range []struct {
		value  string
		option nats.Option
	}{
		{access.ServerName, nats.Secure(&tls.Config{ServerName: access.ServerName, MinVersion: tls.VersionTLS12})},
		{access.Token, nats.Token(access.Token)}, {access.Credentials, nats.UserCredentials(access.Credentials)},
		{access.CA, nats.RootCAs(access.CA)}, {access.Cert, nats.ClientCert(access.Cert, access.Key)},
	} {
		if setting.value != "" {
			options = append(options, setting.option)
		}
	}
	conn, err := nats.Connect(address, options...)
	if errors.Is(err, nats.ErrNoServers) || isNetworkError(err) {
		return nil, fmt.Errorf("%w at %s", errUnreachable, access.URL)
	} else if err != nil {
		return nil, result.Failf(result.KindConfig, "cannot join %s: %v", access.URL, err)
	}
	if !conn.AuthRequired() && access.Cert == "" {
		conn.Close()
		return nil, result.Failf(result.KindConfig, "%s lets anyone in, so anyone could run scripts on its workers", access.URL).
			WithHint("give the NATS server a token or accounts")
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(patience))
	return &broker{conn: conn, js: js}, err
}

func isNetworkError(err error) bool {
	_, is := errors.AsType[*net.OpError](err)
	return is
}

// assets are the handles on what mcpe2e keeps in JetStream.
type assets struct {
	*broker
	shares   jetstream.Consumer
	jobs     jetstream.Stream
	presence jetstream.KeyValue
	payloads jetstream.ObjectStore
}

// open finds the assets, or creates those that are missing. One that an operator has set up, say
// with more replicas, is left as it is.
func (b *broker) open(ctx context.Context) (*assets, error) {
	ctx, cancel := context.WithTimeout(ctx, Silence)
	defer cancel()
	a := &assets{broker: b}
	queue, err := b.stream(ctx, jetstream.StreamConfig{Name: queueStream, Subjects: []string{queueSubject}, Retention: jetstream.WorkQueuePolicy, MaxAge: retention})
	if err == nil {
		a.shares, err = queue.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: queueConsumer, AckWait: Silence, MaxWaiting: 10_000})
	}
	if err == nil {
		a.jobs, err = b.stream(ctx, jetstream.StreamConfig{Name: jobStream, Subjects: []string{"mcpe2e.jobs.>"}, MaxAge: retention})
	}
	if err == nil {
		if a.presence, err = b.js.KeyValue(ctx, presenceBucket); errors.Is(err, jetstream.ErrBucketNotFound) {
			a.presence, err = b.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: presenceBucket, TTL: Silence})
		}
	}
	if err == nil {
		if a.payloads, err = b.js.ObjectStore(ctx, payloadBucket); errors.Is(err, jetstream.ErrBucketNotFound) {
			a.payloads, err = b.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: payloadBucket, TTL: retention})
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use JetStream: %w", err)
	}
	return a, nil
}

func (b *broker) stream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := b.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return b.js.CreateStream(ctx, config)
	}
	return stream, err
}

// publish tries until the broker has stored the message or ctx ends. id keeps it from being stored twice.
func (b *broker) publish(ctx context.Context, subject, id string, data []byte) error {
	for {
		attempt, cancel := context.WithTimeout(ctx, patience)
		_, err := b.js.Publish(attempt, subject, data, jetstream.WithMsgID(id))
		cancel()
		if err == nil || errors.Is(err, nats.ErrMaxPayload) || !pause(ctx, Heartbeat/5) {
			return err
		}
	}
}

// follow hands over each message of a subject, from the first, until ctx ends.
func (a *assets) follow(ctx context.Context, subject string, handle func(data []byte)) error {
	consumer, err := a.js.OrderedConsumer(ctx, jobStream, jetstream.OrderedConsumerConfig{FilterSubjects: []string{subject}, InactiveThreshold: time.Minute})
	if err != nil {
		return err
	}
	consuming, err := consumer.Consume(func(message jetstream.Msg) { handle(message.Data()) }, jetstream.PullExpiry(2*time.Second), jetstream.PullHeartbeat(Heartbeat))
	if err == nil {
		context.AfterFunc(ctx, consuming.Stop)
	}
	return err
}

// pause says whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// encode gives the JSON of one of our own types, which always has one.
func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}
