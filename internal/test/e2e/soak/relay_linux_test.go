package soak

import (
	"bytes"
	"crypto/tls"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// relay is the network between the servers and one port of the sandbox. Its own
// port stays the same when the sandbox is restarted.
type relay struct {
	listener net.Listener
	target   atomic.Pointer[string]
	// secure is set if the target speaks TLS. Clients then still use plain text, which the relay can read.
	secure atomic.Pointer[tls.Config]
	// faulty lets it strike at single requests.
	faulty atomic.Bool
	faults *tally
	work   sync.WaitGroup

	mu     sync.Mutex
	random *rand.Rand
	links  map[*link]bool
}

type link struct {
	client, sap net.Conn
	// dropReply cuts the link when SAP next answers.
	dropReply atomic.Bool
	// frozen is the time, in Unix nanoseconds, until which nothing passes.
	frozen atomic.Int64
}

func (l *link) cut() { _, _ = l.client.Close(), l.sap.Close() }

func newRelay(t *testing.T, random *rand.Rand, faults *tally) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	r := &relay{listener: listener, random: random, faults: faults, links: map[*link]bool{}}
	r.work.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.work.Go(func() { r.serve(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		r.each((*link).cut)
		r.work.Wait()
	})
	return r
}

func (r *relay) serve(client net.Conn) {
	sap, err := net.Dial("tcp", *r.target.Load())
	if err != nil {
		_ = client.Close()
		return
	}
	if config := r.secure.Load(); config != nil {
		sap = tls.Client(sap, config)
	}
	l := &link{client: client, sap: sap}
	r.mu.Lock()
	r.links[l] = true
	r.mu.Unlock()
	r.work.Go(func() { l.pump(client, sap, func([]byte) bool { return !l.dropReply.Load() }) })
	l.pump(sap, client, func(request []byte) bool { return r.pass(l, request) })
	r.mu.Lock()
	delete(r.links, l)
	r.mu.Unlock()
}

func (l *link) pump(to, from net.Conn, pass func([]byte) bool) {
	defer l.cut()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		time.Sleep(time.Until(time.Unix(0, l.frozen.Load())))
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// pass decides the fate of a request. Those that commit, lock or save are hit
// far more often than others.
func (r *relay) pass(l *link, request []byte) bool {
	if !r.faulty.Load() {
		return true
	}
	odds := 2000
	request = bytes.ReplaceAll(request, []byte{0}, nil) // The native driver sends UTF-16.
	for _, word := range []string{"BAPI_TRANSACTION_COMMIT", "LOCK", "PUT "} {
		if bytes.Contains(request, []byte(word)) {
			odds = 60
		}
	}
	r.mu.Lock()
	draw := r.random.IntN(odds)
	r.mu.Unlock()
	switch draw {
	case 0:
		r.faults.add("request lost")
		return false
	case 1:
		r.faults.add("reply lost")
		l.dropReply.Store(true)
	}
	return true
}

func (r *relay) each(do func(*link)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for l := range r.links {
		do(l)
	}
}

// stall holds up about a third of the links.
func (r *relay) stall(d time.Duration) {
	r.each(func(l *link) {
		if r.random.IntN(3) == 0 {
			l.frozen.Store(time.Now().Add(d).UnixNano())
		}
	})
}
