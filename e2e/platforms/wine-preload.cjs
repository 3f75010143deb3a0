// Wine 8 lacks the socket option for keep-alive probes, so every connection that asks for them fails.
process.binding('tcp_wrap').TCP.prototype.setKeepAlive = () => 0
