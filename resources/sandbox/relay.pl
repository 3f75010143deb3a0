# Carries the connections to one port of a container with no network over its standard streams, to Botyard's proxy.
# It is in Perl because every Debian and Ubuntu image has that. relay.ts is the other end, and describes the frames.
use strict;
use warnings;
use IO::Socket::INET;

my ($port, $window) = @ARGV;
$0 = 'botyard-relay';
$SIG{PIPE} = 'IGNORE';
binmode $_ for *STDIN, *STDOUT;

my $listener = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$port", Listen => 128, ReuseAddr => 1, Blocking => 0)
  or die "The relay cannot listen: $!\n";
my ($input, $last_id, %connections) = ('', 0);

sub send_frame {
  my ($type, $id, $number, $data) = @_;
  my $frame = pack('a N N', $type, $id, $number) . ($data // '');
  substr($frame, 0, syswrite(STDOUT, $frame) // exit) = '' while length $frame;
}

sub add {
  my ($id, $socket) = @_;
  $socket->blocking(0);
  $connections{$id} = { socket => $socket, unwritten => '', credit => $window, reads => 1 };
  send_frame('O', $id, 0);
}

sub drop {
  my ($id) = @_;
  delete $connections{$id};
  send_frame('C', $id, 0);
}

sub take_frames {
  while (length $input >= 9) {
    my ($type, $id, $number) = unpack 'a N N', $input;
    my $length = $type eq 'D' ? $number : 0;
    return if length $input < 9 + $length;
    my $data = substr substr($input, 0, 9 + $length, ''), 9;
    if ($type eq 'O') {
      my $socket = IO::Socket::INET->new(PeerAddr => "127.0.0.1:$number", Timeout => 2);
      $socket ? add($id, $socket) : drop($id);
    }
    my $connection = $connections{$id} or next;
    $connection->{unwritten} .= $data;
    $connection->{credit} += $number if $type eq 'A';
    $connection->{ends} = 1 if $type eq 'E';
    @$connection{qw(closes reads)} = (1, 0) if $type eq 'C';
  }
}

sub serve {
  my ($id, $is_readable) = @_;
  my $connection = $connections{$id};
  my $socket = $connection->{socket};
  if ($is_readable && $connection->{reads}) {
    my $count = sysread $socket, my $data, $connection->{credit} < 65536 ? $connection->{credit} : 65536;
    return drop($id) unless defined $count || $!{EAGAIN};
    if ($count) {
      $connection->{credit} -= $count;
      send_frame('D', $id, $count, $data);
    } elsif (defined $count) {
      $connection->{reads} = 0;
      send_frame('E', $id, 0);
    }
  }
  if (length $connection->{unwritten}) {
    my $count = syswrite $socket, $connection->{unwritten};
    return drop($id) unless defined $count || $!{EAGAIN};
    substr($connection->{unwritten}, 0, $count // 0) = '';
    send_frame('A', $id, $count) if $count;
  }
  return if length $connection->{unwritten};
  shutdown $socket, 1 if delete $connection->{ends};
  delete $connections{$id} if $connection->{closes};
}

send_frame('R', 0, 0);
while (1) {
  my ($readable, $writable) = ('', '');
  vec($readable, $_, 1) = 1 for 0, fileno $listener;
  for my $connection (values %connections) {
    vec($readable, fileno $connection->{socket}, 1) = 1 if $connection->{reads} && $connection->{credit} > 0;
    vec($writable, fileno $connection->{socket}, 1) = 1 if length $connection->{unwritten};
  }
  next if select($readable, $writable, undef, undef) < 0;
  my %is_readable = map { $_ => vec($readable, fileno $connections{$_}{socket}, 1) } keys %connections;
  if (vec $readable, 0, 1) {
    sysread(STDIN, $input, 1 << 20, length $input) or exit;
    take_frames();
  }
  serve($_, $is_readable{$_}) for keys %connections;
  if (vec $readable, fileno $listener, 1) {
    my $socket = $listener->accept;
    add(++$last_id, $socket) if $socket;
  }
}
