package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/natter-chat/natter/api/blob"
	"github.com/natter-chat/natter/cmd/natter/internal/edge"
	"github.com/natter-chat/natter/cmd/natter/internal/node"
	"github.com/natter-chat/natter/cmd/natter/internal/otlp"
	"github.com/natter-chat/natter/gateway"
	"github.com/natter-chat/natter/internal/auth"
)

const (
	minSecretBytes = 32
	// wantedFiles is room for 10,000 sockets, and for what the node itself has open.
	wantedFiles = 16384
	// maxObjectBytes is the most that S3 takes in one request.
	maxObjectBytes = 5 << 30
)

type serveCmd struct {
	serverFlags

	Listen        string        `group:"Node" default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where sockets and HTTP are served (${default})."`
	OpsListen     string        `group:"Node" default:"127.0.0.1:8081" placeholder:"ADDR" help:"Where metrics, pprof and the console are served; keep it private (${default})."`
	MetricsListen string        `group:"Node" placeholder:"ADDR" help:"Also serve the metrics here, without the console and pprof."`
	Node          string        `group:"Node" placeholder:"NAME" help:"This node's name in natter status (its host and port)."`
	Roles         []string      `group:"Node" default:"gateway,api,sequencer,presence,notify" enum:"gateway,api,sequencer,presence,notify" help:"What this node does."`
	Drain         time.Duration `group:"Node" default:"30s" help:"After SIGTERM, sockets are asked to move, evenly over this time."`
	HoldFormat    bool          `group:"Node" help:"Keep the installation's format from rising, so that an older release can still be put back."`

	JWTSecret   string   `name:"jwt-secret" type:"verbatim" group:"Credentials" placeholder:"SECRET" help:"Signs users' HS256 tokens; at least 32 bytes."`
	JWKSURL     string   `name:"jwks-url" group:"Credentials" placeholder:"URL" help:"The keys that sign users' RS256, ES256 and EdDSA tokens."`
	JWTIssuer   string   `name:"jwt-issuer" group:"Credentials" placeholder:"ISS" help:"The iss that tokens must have."`
	JWTAudience string   `name:"jwt-audience" group:"Credentials" placeholder:"AUD" help:"The aud that tokens must have."`
	APIKey      []string `name:"api-key" group:"Credentials" placeholder:"KEY" help:"The backend's key; at least 32 bytes. Give several to rotate one."`

	TLSCert        string   `name:"tls-cert" group:"Edge" placeholder:"FILE" and:"tls" help:"Serve TLS with this certificate, which is reloaded when it changes."`
	TLSKey         string   `name:"tls-key" group:"Edge" placeholder:"FILE" and:"tls" help:"That certificate's key."`
	AllowedOrigins []string `group:"Edge" placeholder:"ORIGIN" help:"The sites whose pages may connect (any)."`
	TrustedProxies []string `group:"Edge" placeholder:"CIDR" help:"The proxies whose X-Forwarded-For is believed."`
	Compress       bool     `group:"Edge" help:"Accept permessage-deflate, which trades CPU for bandwidth."`

	Files        string `group:"Files" placeholder:"URL" help:"Where the bytes of files are kept: file:///some/folder, or s3://bucket?endpoint=…&region=…."`
	MaxFileBytes int64  `group:"Files" default:"26214400" placeholder:"N" help:"The size of the largest upload (25 MiB)."`

	integrationFlags

	SendRate          float64 `group:"Limits" default:"20" help:"Writes a second for each user, with a burst of five times that; 0 for no limit."`
	ConnectRate       float64 `group:"Limits" default:"2000" help:"New sockets a second; 0 for no limit."`
	MaxUserSockets    int     `group:"Limits" default:"32" help:"Sockets for each user; 0 for no limit."`
	MaxAddressSockets int     `group:"Limits" default:"0" help:"Sockets for each client address; 0 for no limit."`
	ClientCreate      string  `group:"Limits" default:"all" enum:"all,dm,none" help:"What users may create: all, dm or none."`

	settingFlags
}

func (c *serveCmd) Run(ctx context.Context) error {
	if err := cmp.Or(c.check(), c.requireCredentials()); err != nil {
		return err
	}
	if _, err := c.servers(""); err != nil {
		return err
	}
	config, err := c.listen()
	if err != nil {
		return err
	}
	if config.Servers, err = c.servers(config.Name); err != nil {
		return err
	}
	config.Ready = func() {
		config.Log.Info("ready", "node", config.Name, "listen", config.Listen.Addr().String(), "roles", config.Roles, "ops", config.OpsListen.Addr().String())
	}
	return c.run(ctx, config)
}

func (c *serveCmd) run(ctx context.Context, config *node.Config) error {
	config.Auth = auth.Config{JWTSecret: c.JWTSecret, JWKSURL: c.JWKSURL, Issuer: c.JWTIssuer, Audience: c.JWTAudience, APIKeys: c.APIKey}
	config.Files.Keys = c.APIKey
	c.choose(&config.Choices)
	if slices.Contains(c.Roles, node.Gateway) {
		warnOfFileLimit(config.Log)
	}
	heedMemoryCap()
	defer holdBallast()()
	defer otlp.Start(ctx, config.Name, config.Version, config.Log)()
	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	background.Go(func() { returnMemoryInLulls(ctx) })
	return node.Run(ctx, *config)
}

func (c *serveCmd) check() error {
	if err := checkJWTSecret(c.JWTSecret); err != nil && c.JWTSecret != "" {
		return err
	}
	if slices.ContainsFunc(c.APIKey, func(key string) bool { return len(key) < minSecretBytes || strings.ContainsAny(key, "\r\n") }) {
		return fmt.Errorf("--api-key must be one line of at least %d bytes, and a comma separates two keys", minSecretBytes)
	}
	for flag, value := range map[string]float64{
		"--send-rate": c.SendRate, "--connect-rate": c.ConnectRate, "--drain": float64(c.Drain),
		"--max-user-sockets": float64(c.MaxUserSockets), "--max-address-sockets": float64(c.MaxAddressSockets),
	} {
		if !(value >= 0) { // NaN too.
			return fmt.Errorf("%s must not be negative", flag)
		}
	}
	if c.MaxFileBytes < 1 || c.MaxFileBytes > maxObjectBytes {
		return errors.New("--max-file-bytes must be from 1 to 5368709120, which is 5 GiB")
	}
	if len(c.Roles) == 0 {
		return errors.New("--roles must name at least one role")
	}
	return cmp.Or(c.settingFlags.check(), c.serverFlags.check())
}

// checkJWTSecret refuses what other flags have trimmed, since only the tokens' signer knows whether that is part of the secret.
func checkJWTSecret(secret string) error {
	switch {
	case secret != strings.TrimSpace(secret):
		return errors.New("--jwt-secret starts or ends with a line break or a space: remove it, here and wherever tokens are signed")
	case len(secret) < minSecretBytes:
		return fmt.Errorf("--jwt-secret must be at least %d bytes", minSecretBytes)
	}
	return nil
}

// requireCredentials spares a node that meets no client from holding secrets.
func (c *serveCmd) requireCredentials() error {
	api := slices.Contains(c.Roles, node.API)
	switch {
	case (api || slices.Contains(c.Roles, node.Gateway)) && c.JWTSecret == "" && c.JWKSURL == "":
		return errors.New("--jwt-secret or --jwks-url is required")
	case api && len(c.APIKey) == 0:
		return errors.New("--api-key is required")
	}
	return nil
}

// listen returns all of a node's settings but its servers and credentials. It takes the ports first, so that a clash shows at once.
func (c *serveCmd) listen() (_ *node.Config, err error) {
	config := &node.Config{
		Roles: c.Roles, SendRate: c.SendRate, ClientCreate: c.ClientCreate, Version: release(), HoldFormat: c.HoldFormat, Drain: c.Drain,
		Limits: gateway.Limits{
			ConnectRate: c.ConnectRate, MaxUserSockets: c.MaxUserSockets, MaxAddressSockets: c.MaxAddressSockets,
			Compress: c.Compress,
		},
	}
	if config.Origins, err = edge.ParseOrigins(c.AllowedOrigins); err != nil {
		return nil, flagError("--allowed-origins", err)
	}
	if config.Proxies, err = edge.ParseProxies(c.TrustedProxies); err != nil {
		return nil, flagError("--trusted-proxies", err)
	}
	if config.Senders, config.Hook, err = c.integrations(c.logger()); err != nil {
		return nil, err
	}
	if config.Senders.Any() && c.NoEventFeed {
		return nil, node.ErrNeedsFeed
	}
	config.Files.MaxBytes = c.MaxFileBytes
	if c.Files != "" {
		if config.Files.Store, err = blob.Open(c.Files); err != nil {
			return nil, flagError("--files", err)
		}
	}
	if c.TLSCert != "" {
		if config.Certificate, err = edge.LoadCertificate(c.TLSCert, c.TLSKey); err != nil {
			return nil, flagError("--tls-cert and --tls-key", err)
		}
	}
	// With no TCP keep-alive, which would cost four system calls a socket: the protocol has its own heartbeat.
	listener := net.ListenConfig{KeepAlive: -1}
	if config.Listen, err = listener.Listen(context.Background(), "tcp", c.Listen); err != nil {
		return nil, flagError("--listen", err)
	}
	if config.OpsListen, err = listener.Listen(context.Background(), "tcp", c.OpsListen); err != nil {
		return nil, flagError("--ops-listen", err)
	}
	if c.MetricsListen != "" {
		if config.MetricsListen, err = listener.Listen(context.Background(), "tcp", c.MetricsListen); err != nil {
			return nil, flagError("--metrics-listen", err)
		}
	}
	host, _ := os.Hostname()
	_, port, _ := net.SplitHostPort(config.Listen.Addr().String())
	config.Name = cmp.Or(c.Node, host+":"+port)
	return config, nil
}

func warnOfFileLimit(log *slog.Logger) {
	var limit syscall.Rlimit // Go has raised the soft limit to the hard one already.
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && limit.Cur < wantedFiles {
		log.Warn("the open-file limit is low, and caps this node's sockets: raise it with ulimit -n or LimitNOFILE", "limit", limit.Cur)
	}
}
