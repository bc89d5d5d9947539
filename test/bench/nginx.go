package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"linkfold/test/dbserver"
)

const nginxConfig = `daemon off;
pid nginx.pid;
worker_processes auto;
events { worker_connections 1024; }
http {
	access_log off;
	keepalive_requests 100000000;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	map_hash_max_size 4194304;
	map_hash_bucket_size 256;
	map $uri $destination {
%s	}
	server {
		listen %s;
		if ($destination) { return 302 $destination; }
		if ($uri = /-/healthy) { return 200 "ok\n"; }
		return 404;
	}
}
`

func (b *bench) measureNginx(ctx context.Context) error {
	t, err := b.newTraffic(b.small(), false)
	if err == nil {
		b.nginx, err = b.sendToNginx(ctx, t)
	}
	return err
}

// sendToNginx starts nginx with a map of the links in t, and measures it.
func (b *bench) sendToNginx(ctx context.Context, t *traffic) (result, error) {
	program, err := dbserver.Program("nginx")
	if err != nil {
		return result{}, err
	}
	addr, err := dbserver.FreeAddr(ctx)
	if err != nil {
		return result{}, err
	}
	var entries []byte
	mapped := map[string]bool{}
	for line := range t.count {
		if path, location := t.visit(line); !mapped[path] {
			mapped[path] = true
			entries = fmt.Appendf(entries, "\t\t%s %q;\n", path, location)
		}
	}
	config := filepath.Join(b.dir, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, entries, addr), 0o600); err != nil {
		return result{}, err
	}

	url := "http://" + addr
	cmd := command(ctx, program, "-p", b.dir, "-c", config, "-e", "stderr")
	nginx, err := startProcess(ctx, cmd, filepath.Join(b.dir, "nginx.log"), func() error {
		return expectAnswer(ctx, url, http.StatusNotFound, "")
	})
	if err != nil {
		return result{}, err
	}
	r, err := t.send(ctx, load{url: url, duration: b.short()})
	return r, errors.Join(err, nginx.stop())
}
