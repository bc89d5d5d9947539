package dbserver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"time"
)

// Redis is one redis-server process. It saves nothing unless told to SAVE.
type Redis struct {
	*Process
}

// StartRedis runs a new, empty server with further options, such as
// "--maxmemory", "8mb", and waits until it answers. The server outlives ctx;
// Close ends it.
func StartRedis(ctx context.Context, args ...string) (*Redis, error) {
	program, err := Program("redis-server")
	if err != nil {
		return nil, err
	}
	process, err := newProcess(ctx, program, false)
	if err != nil {
		return nil, err
	}
	r := &Redis{Process: process}
	r.args = append([]string{"--bind", loopback, "--port", port(r.Addr), "--dir", r.Dir, "--save", ""}, args...)
	r.ready = r.ping
	if err := r.start(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// URL is a value for --redis.
func (r *Redis) URL() string { return "redis://" + r.Addr }

func (r *Redis) ping(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.Addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(5 * time.Second)); err != nil {
		return err
	}
	if _, err := fmt.Fprint(conn, "PING\r\n"); err != nil {
		return err
	}
	// A server that asks for a password is ready too; one that loads is not.
	var answer string
	if _, err := fmt.Fscan(bufio.NewReader(conn), &answer); err != nil {
		return err
	}
	if answer != "+PONG" && answer != "-NOAUTH" {
		return fmt.Errorf("PING was answered with %s", answer)
	}
	return nil
}
