package dbserver_test

import (
	"context"
	"testing"
	"time"

	"linkfold/test/dbserver"
)

func TestServerKeepsCommitsThroughFaults(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server, err := dbserver.Start(ctx, dbserver.MariaDB, dbserver.Options{TLS: true})
	dbserver.Check(t, err)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() { must(server.Close()) })
	must(server.Exec(ctx, "CREATE DATABASE d", "CREATE TABLE d.t (n INT PRIMARY KEY)", "INSERT INTO d.t VALUES (1)"))

	must(server.Freeze())
	brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	if server.Exec(brief, "SELECT 1") == nil {
		t.Error("a frozen server answered")
	}
	must(server.Thaw())

	must(server.Kill())
	if server.Exec(ctx, "SELECT 1") == nil {
		t.Error("a killed server answered")
	}
	must(server.Restart(ctx))
	must(server.Exec(ctx, "INSERT INTO d.t VALUES (2)"))
	if server.Exec(ctx, "INSERT INTO d.t VALUES (1)") == nil {
		t.Error("the row from before the crash is gone")
	}
}

func TestRedisRestartsAsANewProcess(t *testing.T) {
	t.Parallel()
	redis, err := dbserver.StartRedis(t.Context())
	dbserver.Check(t, err)
	defer redis.Close()
	before := redis.PID()
	if err := redis.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	if redis.PID() == before {
		t.Errorf("the process is still %d", before)
	}
}
