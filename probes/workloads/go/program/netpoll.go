package main

import (
	"os"
	"unsafe"
)

func init() { scenarios["netpoll"] = netpoll }

type message struct {
	token     uint64
	writtenAt int64 // 0 unless latencies are wanted
}

// A pipeLink is one goroutine's inbox. os.Pipe registers both ends with the poller.
type pipeLink struct {
	reader, writer *os.File
	in, out        message
}

func (m *message) bytes() []byte { return (*[unsafe.Sizeof(*m)]byte)(unsafe.Pointer(m))[:] }

func (l *pipeLink) pass(token uint64) {
	l.out = message{token: token}
	if latencies.on.Load() {
		l.out.writtenAt = nanotime()
	}
	if _, err := l.writer.Write(l.out.bytes()); err != nil {
		fail(err)
	}
}

func (l *pipeLink) await() uint64 {
	if _, err := l.reader.Read(l.in.bytes()); err != nil {
		fail(err)
	}
	if l.in.writtenAt != 0 {
		latencies.add(nanotime() - l.in.writtenAt)
	}
	return l.in.token
}

func netpoll(s sizes, drive driver) (err error) {
	links := make([]pipeLink, s.goroutines)
	for i := range links {
		if links[i].reader, links[i].writer, err = os.Pipe(); err != nil {
			return err
		}
	}
	startOthers(s, func(number uint64) {
		own, next := &links[number], &links[(number+1)%s.goroutines]
		for {
			token := own.await()
			turn(number)
			next.pass(token + 1)
		}
	})
	token := uint64(0)
	done := host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				links[1].pass(token + 1)
				token = links[0].await()
				turn(0)
			}
		},
		units: func() uint64 { return token },
		shape: shape{uncounted: true, waitingIn: "IO wait"},
	})
	return expect(token == done*s.goroutines, "the token visited every goroutine")
}
