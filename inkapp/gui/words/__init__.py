"""Reading, showing and reviewing what the objects of drawings and pictures say."""
