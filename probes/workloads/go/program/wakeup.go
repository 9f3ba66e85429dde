package main

import "sync/atomic"

func init() {
	scenarios["wakeup"] = wakeup
	scenarios["wakeup-ring"] = wakeup
}

// A third goroutine is a bystander, whose own wake-up pushes the receiver from runnext into the ring.
func wakeup(s sizes, drive driver) error {
	const intervalNs, backlog = 200e3, 4096
	times, nudges := make(chan int64, backlog), make(chan bool)
	var received struct {
		_ padding
		atomic.Uint64
		_ padding
	}
	startOthers(s, func(number uint64) {
		for number == 2 {
			<-nudges
		}
		for sentAt := range times {
			latencies.add(nanotime() - sentAt)
			turn(1)
			received.Add(1)
		}
	})
	sent, lastSend := uint64(0), int64(0)
	host(s, drive, cycle{
		repeat: func(rounds uint64) {
			for ; rounds > 0; rounds-- {
				for nanotime() < lastSend+intervalNs {
					relax()
				}
				turn(0)
				lastSend = nanotime()
				times <- lastSend
				if s.goroutines == 3 {
					select {
					case nudges <- true:
					default:
					}
				}
				sent++
			}
		},
		units: func() uint64 { return sent },
		finish: func() {
			for received.Load() < sent {
				relax()
			}
		},
		shape: shape{parks: inChannel, setGoingByFirst: true, bystanders: s.goroutines - 2, firstStaysBusy: true},
	})
	return nil
}
