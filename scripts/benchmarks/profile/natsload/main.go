// natsload ADDRESS DURATION: 32 clients each publish to themselves through a NATS server, one message at a time.
package main

import (
	"bufio"
	"fmt"
	"log"
	"net"
	"os"
	"strings"
	"time"
)

func client(address string, id int) {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	publish := fmt.Sprintf("PUB load.%d 5\r\nhello\r\n", id)
	fmt.Fprintf(connection, "CONNECT {\"verbose\":false}\r\nSUB load.%d 1\r\n%s", id, publish)
	for lines := bufio.NewScanner(connection); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "PING") {
			fmt.Fprint(connection, "PONG\r\n")
		} else if lines.Text() == "hello" {
			fmt.Fprint(connection, publish)
		}
	}
}

func main() {
	duration, err := time.ParseDuration(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	for id := 0; id < 32; id++ {
		go client(os.Args[1], id)
	}
	time.Sleep(duration)
}
