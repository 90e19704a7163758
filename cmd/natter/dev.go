package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/natter-chat/natter/api/blob"
	"github.com/natter-chat/natter/cmd/natter/internal/dev"
	"github.com/natter-chat/natter/cmd/natter/internal/node"
	"github.com/natter-chat/natter/cmd/natter/localpg"
	"github.com/natter-chat/natter/internal/auth"
	"github.com/natter-chat/natter/internal/command"
	"github.com/natter-chat/natter/web"
)

type devCmd struct {
	Data       string `default:".natter" placeholder:"DIR" help:"Where everything is kept (${default})."`
	NATSListen string `name:"nats-listen" placeholder:"ADDR" help:"Where the embedded NATS listens (127.0.0.1:4222, or a free port if that is taken)."`
	serveCmd
}

func (c *devCmd) Run(ctx context.Context) (err error) {
	c.Drain = 0
	if err := c.check(); err != nil {
		return err
	}
	dir, err := dev.OpenDir(c.Data)
	if err != nil {
		return flagError("--data", err)
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	config, err := c.listen()
	if err != nil {
		return err
	}
	if err := c.fillSecrets(dir); err != nil {
		return flagError("--data", err)
	}
	if c.Files == "" {
		if config.Files.Store, err = blob.OpenFolder(dir.Files()); err != nil {
			return flagError("--data", err)
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	database := "your own"
	if c.Postgres == "" {
		pg, startErr := localpg.Start(ctx, localpg.Config{Dir: dir.Postgres()})
		if startErr != nil {
			return fmt.Errorf("starting a private Postgres (or give --postgres): %w", startErr)
		}
		defer func() { err = errors.Join(err, pg.Stop()) }()
		go watchPostgres(ctx, pg, stop)
		c.Postgres, database = pg.URL(), pg.URL()
	}
	if err := c.runOn(ctx, dir, config, database); err != nil || !errors.Is(context.Cause(ctx), errPostgresEnded) {
		return err
	}
	return fmt.Errorf("%w: see postgres.log in %s", errPostgresEnded, dir.Postgres())
}

var errPostgresEnded = errors.New("the private Postgres has stopped")

func watchPostgres(ctx context.Context, pg *localpg.Server, stop context.CancelCauseFunc) {
	select {
	case <-pg.Done():
		stop(errPostgresEnded)
	case <-ctx.Done():
	}
}

func (c *devCmd) fillSecrets(dir *dev.Dir) error {
	secrets, err := dir.Secrets(dev.Secrets{JWTSecret: c.JWTSecret, APIKey: cmp.Or(c.APIKey...)})
	c.JWTSecret = secrets.JWTSecret
	if len(c.APIKey) == 0 {
		c.APIKey = []string{secrets.APIKey}
	}
	return err
}

func (c *devCmd) runOn(ctx context.Context, dir *dev.Dir, config *node.Config, database string) (err error) {
	var options []nats.Option
	bus := "your own"
	if c.NATS == "" {
		server, err := dev.StartNATS(dir.NATS(), c.NATSListen, c.logger())
		if err != nil {
			return flagError("--nats-listen", err)
		}
		defer dev.StopNATS(server)
		c.NATS, bus, options = server.ClientURL(), server.ClientURL(), []nats.Option{nats.InProcessServer(server)}
	}
	if config.Servers, err = c.servers(config.Name); err != nil {
		return err
	}
	config.NATSOptions = append(config.NATSOptions, options...)
	c.addChatPage(config)
	config.Ready = func() { c.welcome(config, bus, database) }
	return c.run(ctx, config)
}

// addChatPage serves the page and its sign-in.
func (c *devCmd) addChatPage(config *node.Config) {
	config.Mount = func(mux *http.ServeMux) {
		web.Mount(mux, "chat")
		mux.Handle(dev.LoginRoute, dev.LoginHandler{Listener: config.Listen.Addr(), Sign: func(user string) (string, error) {
			return auth.Sign(c.JWTSecret, user, time.Hour, c.JWTIssuer, c.JWTAudience)
		}})
	}
}

const welcome = `
Natter is ready.

  Chat      %[1]s/  (%[11]s)
  HTTP      %[1]s
  Socket    %[2]s/v1/connect
  NATS      %[3]s
  Postgres  %[4]s
  Console   http://%[5]s/
  Secrets   %[6]s

Or paste this into another terminal. Ana opens a conversation with Ben and writes, and Ben gets it.

ANA=%[7]s
BEN=%[8]s
curl -w '\n' %[1]s/v1/conversations -H "Authorization: Bearer $ANA" -d '{"type":"dm","members":["ben"]}'
curl -w '\n' %[1]s/v1/conversations/%[9]s/messages -H "Authorization: Bearer $ANA" -d '{"body":"Hello, Ben"}'
curl -w '\n' %[1]s/v1/sync -H "Authorization: Bearer $BEN"

Ctrl-C stops it. The data stays in %[10]s.
`

func (c *devCmd) welcome(config *node.Config, bus, database string) {
	token := func(user string) string {
		signed, _ := auth.Sign(c.JWTSecret, user, 24*time.Hour, c.JWTIssuer, c.JWTAudience) // The secret has been checked.
		return signed
	}
	advice := "open it in two tabs, under two names"
	if !dev.LoginWorks(config.Listen.Addr()) {
		advice = "nobody can sign in unless --listen is a loopback address"
	}
	socket := "ws" + strings.TrimPrefix(address(config), "http")
	fmt.Printf(welcome, address(config), socket, bus, database, reachable(config.OpsListen.Addr()),
		dev.SecretsFile(c.Data), token("ana"), token("ben"), command.DMID("ana", "ben", "", 0), c.Data, advice)
}

// address is the node's origin.
func address(config *node.Config) string {
	if config.Certificate != nil {
		return "https://" + reachable(config.Listen.Addr())
	}
	return "http://" + reachable(config.Listen.Addr())
}

// reachable turns a wildcard into an address that can be dialled.
func reachable(addr net.Addr) string {
	if tcp, ok := addr.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprint("127.0.0.1:", tcp.Port)
	}
	return addr.String()
}
