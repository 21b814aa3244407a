package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpe2e/engine/agent"
	"mcpe2e/engine/mcp/serverconfig"
	"mcpe2e/engine/result"
	"mcpe2e/engine/system/host"
	"mcpe2e/engine/system/proc"
)

// driver speaks to one kind of harness.
type driver interface {
	// open readies the harness, and gives its version, or "" where it does not say.
	open(context.Context) (version string, err error)
	// ask returns once the harness has answered, or the turn's context has ended.
	ask(t *turn, prompt string) error
	close()
}

// Host is what a session needs of the run.
type Host struct {
	Gate   *host.Gate
	Masker *result.Masker
	// Warn is safe for concurrent use.
	Warn   func(result.Warning)
	Budget *agent.Budget
}

// Brief is what a harness is given to work with. The limits hold for each prompt, and MaxTokens is 0 for none.
type Brief struct {
	Toolbox   *agent.Toolbox
	System    string
	MaxSteps  int
	MaxTokens int64
	// Watch must be safe for concurrent use.
	Watch agent.Watcher
}

// Session is the agent.Agent that a harness stands behind. It is not safe for concurrent use, nor after an error.
type Session struct {
	spec  *Spec
	host  Host
	brief Brief
	// env is what the harness gets beyond the variables that any launcher needs.
	env map[string]string

	// installation is the folder of a version that mcpe2e installs, and otherwise empty.
	installation string

	scratch, home, workspace string
	bridge                   *bridge
	driver                   driver
	version                  string
}

// New checks that a harness may run and can. It starts nothing. Its error may be an *UnavailableError.
func New(spec *Spec, on Host) (*Session, error) {
	if err := on.Gate.Permit(host.RunCommand, strings.Join(spec.command(), " ")); err != nil {
		return nil, err
	}
	s, kind := &Session{spec: spec, host: on, env: map[string]string{}}, kinds[spec.Kind]
	for _, name := range slices.Concat(kind.keys, kind.settings) {
		value, _, err := on.Gate.Variable(name)
		if err != nil {
			return nil, err
		}
		if value != "" {
			s.env[name] = value
		}
	}
	maps.Copy(s.env, spec.Env)
	on.Masker.Add(serverconfig.Credentials(s.env, nil, spec.command(), "")...)
	if spec.Install {
		var err error
		if s.installation, err = spec.installFolder(); err != nil {
			return nil, err
		}
		if err := on.Gate.Permit(host.RunCommand, strings.Join(spec.installCommand(), " ")); err != nil {
			return nil, err
		}
	} else if proc.IsMissing(s.process(nil)) {
		return nil, &UnavailableError{spec.Name(), fmt.Sprintf("is not installed: there is no program %q", spec.command()[0])}
	}
	if len(s.env) == 0 && kind.keys != nil {
		return nil, &UnavailableError{spec.Name(), "needs " + kind.keys[0]}
	}
	return s, nil
}

// Start installs the harness if it is to, makes its folders and bridge, and checks its version. Close must follow, even an error.
func (s *Session) Start(ctx context.Context, brief Brief) (err error) {
	s.brief = brief
	if s.spec.Install {
		if err := s.install(ctx); err != nil {
			return s.installFailure(ctx, err)
		}
	}
	if err := s.makeFolders(); err != nil {
		return result.Failf(result.KindSpawn, "cannot make folders for the harness %s: %v", s.spec.Name(), err)
	}
	if s.bridge, err = newBridge(brief.Toolbox); err != nil {
		return result.Failf(result.KindSpawn, "cannot serve tools to the harness %s: %v", s.spec.Name(), err)
	}
	s.driver = kinds[s.spec.Kind].start(s)
	if s.version, err = s.driver.open(ctx); err != nil {
		return agent.BlameModel(err)
	}
	if pinned := s.spec.Version; pinned != "" && pinned != s.version {
		return result.Failf(result.KindConfig, "the harness %s is pinned to version %s, and the one installed is %s", s.spec.Name(), pinned, cmp.Or(s.version, "of no stated version")).
			WithHint("give the command that runs that version, or for claude-code and codex have it installed: KIND@VERSION")
	}
	return nil
}

// makeFolders gives the harness an empty home, since a user's settings could allow it more, or add servers.
func (s *Session) makeFolders() (err error) {
	if s.scratch, err = os.MkdirTemp("", "mcpe2e-harness-"); err != nil {
		return err
	}
	s.home, s.workspace = filepath.Join(s.scratch, "home"), filepath.Join(s.scratch, "workspace")
	if err := errors.Join(os.Mkdir(s.home, 0o700), os.Mkdir(s.workspace, 0o700)); err != nil {
		return err
	}
	s.setDefault("HOME", s.home)
	for name, below := range map[string]string{
		"USERPROFILE": "", "XDG_CONFIG_HOME": ".config", "XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state",
	} {
		s.setDefault(name, filepath.Join(s.env["HOME"], below))
	}
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))+","+loopback, ",")
	s.setDefault("NO_PROXY", direct)
	s.setDefault("no_proxy", direct)
	s.workspace, err = filepath.Abs(cmp.Or(s.spec.Workspace, s.workspace))
	return err
}

func (s *Session) setDefault(variable, value string) {
	s.env[variable] = cmp.Or(s.env[variable], value)
}

// process describes a run of the harness's command with further arguments.
func (s *Session) process(args []string) proc.Spec {
	command := s.spec.command()
	if s.spec.Install {
		command = []string{filepath.Join(s.installation, "node_modules", ".bin", command[0])}
	}
	return proc.Spec{Command: command[0], Args: slices.Concat(command[1:], args), Env: proc.Environ(false, s.env), Dir: s.workspace, Stdin: true}
}

// Version is the harness's own word for it, or "".
func (s *Session) Version() string { return s.version }

// Ask implements agent.Agent.
func (s *Session) Ask(ctx context.Context, prompt string) ([]agent.Step, error) {
	if err := s.host.Budget.Check(s.spec.Name()); err != nil {
		return nil, err
	}
	t := newTurn(ctx, s.brief)
	s.bridge.turn.Store(t)
	err := s.driver.ask(t, prompt)
	steps, err := t.end(err)
	s.host.Budget.Spend(s.host.Budget.Priced(s.spec.Name(), t.usage))
	for i, step := range steps {
		steps[i].Usage = s.host.Budget.Priced(s.spec.Name(), step.Usage)
	}
	switch limit := s.brief.MaxTokens; {
	case err != nil:
		return steps, err
	case len(s.brief.Toolbox.Tools) > 0 && !s.bridge.listed.Load():
		// Otherwise a test that some tool is not called would pass.
		return steps, s.failure(nil, "answered without ever listing the servers' tools")
	case s.host.Budget != nil && s.host.Budget.MaxCost > 0 && t.usage.Total() == 0:
		return steps, result.Failf(result.KindConfig, "--max-cost cannot be checked: the harness %s does not say what it used", s.spec.Name())
	case limit > 0 && t.usage.Total() == 0:
		return steps, result.Failf(result.KindConfig, "max_tokens cannot be checked: the harness %s does not say what it used", s.spec.Name())
	case limit > 0 && t.usage.Total() > limit:
		return steps, result.Failf(result.KindAssertion, "the agent used %d tokens, and max_tokens is %d", t.usage.Total(), limit)
	default:
		return steps, nil
	}
}

const longestFailure = 2000

// failure is one of the harness's own. The process may be nil.
func (s *Session) failure(process *proc.Process, format string, args ...any) error {
	failure := result.Failf(result.KindModel, "the harness %s %s", s.spec.Name(), result.Shorten(fmt.Sprintf(format, args...), longestFailure))
	if process != nil {
		failure.Stderr = process.Stderr()
	}
	return failure
}

// Close ends the harness, and removes its scratch folders.
func (s *Session) Close() error {
	if s.driver != nil {
		s.driver.close()
	}
	if s.bridge != nil {
		s.bridge.close()
	}
	if err := os.RemoveAll(s.scratch); err != nil {
		s.host.Warn(result.Warnf(result.WarnConfig, "the harness's scratch folder was left behind: %v", err))
	}
	return nil
}
